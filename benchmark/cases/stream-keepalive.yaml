repo: example/gateway
language: JavaScript
title: Keep idle event streams open
source: sources/stream-keepalive
diff: diffs/stream-keepalive.diff
tracks: [scan, review]
edition: 2
