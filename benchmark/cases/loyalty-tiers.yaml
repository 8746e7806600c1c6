repo: example/shop
language: Python
title: Show the points needed for the next tier
source: sources/loyalty-tiers
diff: diffs/loyalty-tiers.diff
tracks: [scan, review]
edition: 2
