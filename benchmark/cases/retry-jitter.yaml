repo: example/pipeline
language: Python
title: Spread out the workers' retries
source: sources/retry-jitter
diff: diffs/retry-jitter.diff
tracks: [scan, review]
edition: 2
