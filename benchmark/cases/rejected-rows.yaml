repo: example/pipeline
language: Python
title: Keep rejected rows for inspection
source: sources/rejected-rows
diff: diffs/rejected-rows.diff
tracks: [scan, review]
edition: 2
