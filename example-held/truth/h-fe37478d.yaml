bugs:
- id: b1
  description: The assertion tests a tuple, which is always true, so a period that does not balance is closed without an error.
  locations:
  - file: ledger/periods.py
    line: 19
  category: error-handling
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/periods.py b/ledger/periods.py
    --- a/ledger/periods.py
    +++ b/ledger/periods.py
    @@ -16,5 +16,6 @@
         if period.closed:
             raise ValueError(f"{period.name} is closed already")
         difference = sum(period.debits) - sum(period.credits)
    -    assert (difference == 0, f"{period.name} is out by {difference} cents")
    +    if difference:
    +        raise ValueError(f"{period.name} is out by {difference} cents")
         period.closed = True
salt: 9ff28e248d9cd888ea77f825e2f79bc7
