repo: example/shop
language: Python
title: Let wishlists start with some products
source: sources/wishlists
diff: diffs/wishlists.diff
tracks: [scan, review]
edition: 2
