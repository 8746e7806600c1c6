repo: example/ledger
language: Python
title: Keep the dashboard up when one panel fails
source: sources/dashboard-panels
diff: diffs/dashboard-panels.diff
tracks: [scan, review]
edition: 2
