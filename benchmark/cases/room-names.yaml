repo: example/chat
language: JavaScript
title: Strip control characters from room names
source: sources/room-names
diff: diffs/room-names.diff
tracks: [scan, review]
edition: 2
