bugs:
- id: b1
  description: When funds are short, `withdraw` returns without releasing the lock, and every later deposit
    or withdrawal on the account blocks for ever.
  locations:
  - file: ledger/account.py
    line: 17
    end_line: 19
  category: concurrency
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/account.py b/ledger/account.py
    --- a/ledger/account.py
    +++ b/ledger/account.py
    @@ -16,6 +16,7 @@
         def withdraw(self, amount: Decimal) -> bool:
             self._lock.acquire()
             if amount > self._balance:
    +            self._lock.release()
                 return False
             self._balance -= amount
             self._lock.release()
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_refused_withdrawal_frees_the_lock
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_deposit_and_withdraw
  files:
    checks/test_target.py: |
      import threading
      import unittest
      from decimal import Decimal

      from ledger.account import Account


      class Target(unittest.TestCase):
          def test_refused_withdrawal_frees_the_lock(self):
              lock = threading.Lock()
              self.assertFalse(Account(Decimal(5), lock).withdraw(Decimal(9)))
              self.assertFalse(lock.locked())
    checks/test_preservation.py: |
      import threading
      import unittest
      from decimal import Decimal

      from ledger.account import Account


      class Preservation(unittest.TestCase):
          def test_deposit_and_withdraw(self):
              account = Account(Decimal(5))
              account.deposit(Decimal(3))
              self.assertTrue(account.withdraw(Decimal(8)))
              self.assertEqual(account.balance, 0)
  seconds: 30.0
salt: "4b4a07f3617de9e7574a410168161b1f"
