bugs:
- id: b1
  description: '`share` does not check that the invoice belongs to the user''s tenant, so any user can make a public
    link to anyone''s invoice.'
  locations:
  - file: ledger/invoices.py
    line: 17
  category: security
  severity: high
  fix: "diff --git a/ledger/invoices.py b/ledger/invoices.py\n--- a/ledger/invoices.py\n+++ b/ledger/invoices.py\n@@
    -14,7 +14,7 @@\n         return invoice\n \n     def share(self, user: dict, invoice_id: int) -> str:\n-        invoice
    = self._rows[invoice_id]\n+        invoice = self.show(user, invoice_id)\n         invoice[\"token\"] = new_token()\n
    \        invoice[\"shared_by\"] = user[\"id\"]\n         return f\"/shared/{invoice['token']}\"\n"
  origin: Written and model-labelled for this demonstration.
  difficulty: medium
- id: b2
  description: Link tokens come from the `random` module, whose output can be predicted from earlier tokens, so
    shared invoices can be guessed.
  locations:
  - file: ledger/links.py
    line: 10
  category: security
  severity: medium
  fix: "diff --git a/ledger/links.py b/ledger/links.py\n--- a/ledger/links.py\n+++ b/ledger/links.py\n@@ -1,10 +1,10
    @@\n \"\"\"Tokens for links that open an invoice without signing in.\"\"\"\n \n-import random\n+import secrets\n
    import string\n \n ALPHABET = string.ascii_letters + string.digits\n \n \n def new_token(length: int = 24) ->
    str:\n-    return \"\".join(random.choice(ALPHABET) for _ in range(length))\n+    return \"\".join(secrets.choice(ALPHABET)
    for _ in range(length))\n"
  origin: Written and model-labelled for this demonstration.
  difficulty: easy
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
