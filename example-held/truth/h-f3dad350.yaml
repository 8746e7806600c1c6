bugs:
- id: b1
  description: The `return` in `finally` replaces the bank's rejection, so a refund that failed is reported as paid.
  locations:
  - file: src/deposits.js
    line: 16
    end_line: 17
  category: error-handling
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/deposits.js b/src/deposits.js\n--- a/src/deposits.js\n+++ b/src/deposits.js\n@@ -13,8 +13,8 @@\n     if (cents > 0) await bank.refund(booking.paymentId, cents);\n   } finally {\n     await audit.write('refund tried', booking.id);\n-    return { id: booking.id, refundedCents: cents };\n   }\n+  return { id: booking.id, refundedCents: cents };\n }\n \n module.exports = { refundDeposit, refundableCents };\n"
salt: eb5cf823f863dd965aa8fe93cc104c81
