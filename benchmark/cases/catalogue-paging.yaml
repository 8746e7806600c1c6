repo: example/shop
language: Python
title: Catalogue pages
source: sources/catalogue-paging
public_test: |-
  python3 -c "
  from shop.paging import paginate
  assert paginate(list(range(40)), 1).pages == 2"
tracks: [scan, repair, retry]
