repo: example/ledger
language: Python
title: Give each instalment a due date
source: sources/instalment-plans
diff: diffs/instalment-plans.diff
tracks: [scan, review]
edition: 2
