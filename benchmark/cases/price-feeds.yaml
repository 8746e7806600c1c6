repo: example/shop
language: Python
title: Carry on when a supplier's price feed is down
source: sources/price-feeds
diff: diffs/price-feeds.diff
tracks: [scan, review]
edition: 2
