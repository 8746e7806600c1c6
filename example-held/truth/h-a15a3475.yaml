bugs:
- id: b1
  description: '`reminded` is None until the first reminder, so subtracting it raises TypeError for every invoice that has just become overdue.'
  locations:
  - file: ledger/reminders.py
    line: 20
  category: null-or-type
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/ledger/reminders.py b/ledger/reminders.py\n--- a/ledger/reminders.py\n+++ b/ledger/reminders.py\n@@ -17,7 +17,7 @@\n def needs_reminder(invoice: Invoice, today: date) -> bool:\n     if invoice.paid or today <= invoice.due:\n         return False\n-    return today - invoice.reminded >= PAUSE\n+    return invoice.reminded is None or today - invoice.reminded >= PAUSE\n \n \n def to_remind(invoices: list[Invoice], today: date) -> list[str]:\n"
salt: 144541bbb681625fd146ea21428bd1e6
