repo: example/booking
language: JavaScript
title: Offer a freed table to the waiting list
source: sources/waiting-list
diff: diffs/waiting-list.diff
tracks: [scan, review]
edition: 2
