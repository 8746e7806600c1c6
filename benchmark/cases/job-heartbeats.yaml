repo: example/pipeline
language: Python
title: Send heartbeats while a job runs
source: sources/job-heartbeats
diff: diffs/job-heartbeats.diff
tracks: [scan, review]
edition: 2
