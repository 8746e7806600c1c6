repo: example/shop
language: Python
title: Catalogue pages
source: sources/catalogue-paging
