repo: example/ledger
language: Python
title: Let the expense list be sorted by any column
source: sources/expense-sorting
diff: diffs/expense-sorting.diff
tracks: [scan, review]
edition: 2
