bugs:
- id: b1
  description: When the target is at its limit, `transfer` returns False without undoing the debit, and the money is lost.
  locations:
  - file: ledger/wallets.py
    line: 22
    end_line: 25
  category: error-handling
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/wallets.py b/ledger/wallets.py
    --- a/ledger/wallets.py
    +++ b/ledger/wallets.py
    @@ -20,7 +20,11 @@
             return False
         try:
             source.change(-cents)
    +    except ValueError:
    +        return False
    +    try:
             target.change(cents)
         except ValueError:
    +        source.change(cents)
             return False
         return True
salt: 20d9bd6e8f3d422835c7c7ca7c413400
