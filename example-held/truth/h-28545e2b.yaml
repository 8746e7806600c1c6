bugs:
- id: b1
  description: '`OSError` is caught before its subclass `TimeoutError`, so a payout that timed out stays due and can be paid twice.'
  locations:
  - file: ledger/payouts.py
    line: 12
    end_line: 17
  category: error-handling
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/ledger/payouts.py b/ledger/payouts.py\n--- a/ledger/payouts.py\n+++ b/ledger/payouts.py\n@@ -9,12 +9,12 @@\n     \"\"\"The payout's new state. After a timeout the money may have gone, so it must not be sent again.\"\"\"\n     try:\n         bank.transfer(payout[\"iban\"], payout[\"cents\"])\n+    except TimeoutError:\n+        log.warning(\"payout %s needs checking with the bank\", payout[\"id\"])\n+        return \"unknown\"\n     except OSError:\n         log.exception(\"payout %s was not sent\", payout[\"id\"])\n         return \"due\"\n-    except TimeoutError:\n-        log.warning(\"payout %s needs checking with the bank\", payout[\"id\"])\n-        return \"unknown\"\n     return \"sent\"\n \n \n"
salt: d3cbbb322ad210603bf6da8c3f0478b5
