repo: example/gateway
language: JavaScript
title: Look up API keys in the key service
source: sources/api-keys
diff: diffs/api-keys.diff
tracks: [scan, review]
edition: 2
