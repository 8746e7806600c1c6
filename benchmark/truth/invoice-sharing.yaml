bugs:
- id: b1
  description: '`share` does not check that the invoice belongs to the user''s tenant, so any user can
    make a public link to anyone''s invoice.'
  locations:
  - file: ledger/invoices.py
    line: 17
  category: security
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/invoices.py b/ledger/invoices.py
    --- a/ledger/invoices.py
    +++ b/ledger/invoices.py
    @@ -14,7 +14,7 @@
             return invoice
     
         def share(self, user: dict, invoice_id: int) -> str:
    -        invoice = self._rows[invoice_id]
    +        invoice = self.show(user, invoice_id)
             invoice["token"] = new_token()
             invoice["shared_by"] = user["id"]
             return f"/shared/{invoice['token']}"
- id: b2
  description: Link tokens come from the `random` module, whose output can be predicted from earlier tokens,
    so shared invoices can be guessed.
  locations:
  - file: ledger/links.py
    line: 10
  category: security
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/links.py b/ledger/links.py
    --- a/ledger/links.py
    +++ b/ledger/links.py
    @@ -1,10 +1,10 @@
     """Tokens for links that open an invoice without signing in."""
     
    -import random
    +import secrets
     import string
     
     ALPHABET = string.ascii_letters + string.digits
     
     
     def new_token(length: int = 24) -> str:
    -    return "".join(random.choice(ALPHABET) for _ in range(length))
    +    return "".join(secrets.choice(ALPHABET) for _ in range(length))
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_other_tenant_cannot_share
    - test_tokens_do_not_follow_the_seed
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_owner_gets_a_link
  files:
    checks/test_target.py: |
      import random
      import unittest

      from ledger.invoices import Invoices
      from ledger.links import new_token


      class Target(unittest.TestCase):
          def test_other_tenant_cannot_share(self):
              with self.assertRaises(PermissionError):
                  Invoices({1: {"tenant": "a"}}).share({"id": 7, "tenant": "b"}, 1)

          def test_tokens_do_not_follow_the_seed(self):
              random.seed(1)
              first = new_token()
              random.seed(1)
              self.assertNotEqual(new_token(), first)
    checks/test_preservation.py: |
      import random
      import unittest

      from ledger.invoices import Invoices
      from ledger.links import new_token


      class Preservation(unittest.TestCase):
          def test_owner_gets_a_link(self):
              self.assertRegex(Invoices({1: {"tenant": "a"}}).share({"id": 7, "tenant": "a"}, 1), r"^/shared/\w{24}$")
  seconds: 30.0
