bugs:
- id: b1
  description: '`range(1, count)` makes one date too few, and `zip` then drops the last instalment, which
    is never billed.'
  locations:
  - file: ledger/instalments.py
    line: 17
    end_line: 18
  category: off-by-one
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/ledger/instalments.py b/ledger/instalments.py\n--- a/ledger/instalments.py\n+++ b/ledger/instalments.py\n\
    @@ -14,5 +14,5 @@\n \n def plan(cents: int, count: int, agreed: date) -> list[tuple[date, int]]:\n\
    \     \"\"\"The first instalment is due four weeks after the plan is agreed.\"\"\"\n-    dates = [agreed\
    \ + GAP * number for number in range(1, count)]\n+    dates = [agreed + GAP * number for number in\
    \ range(1, count + 1)]\n     return list(zip(dates, amounts(cents, count)))\n"
