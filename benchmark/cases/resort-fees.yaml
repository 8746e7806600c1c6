repo: example/booking
language: JavaScript
title: Add the resort fee to a stay's price
source: sources/resort-fees
diff: diffs/resort-fees.diff
tracks: [scan, review]
edition: 2
