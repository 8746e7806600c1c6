bugs:
- id: b1
  description: The sender's file name goes into a shell command, so a name with a quote in it runs commands on the server.
  locations:
  - file: ledger/scans.py
    line: 12
  category: security
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/ledger/scans.py b/ledger/scans.py\n--- a/ledger/scans.py\n+++ b/ledger/scans.py\n@@ -9,7 +9,7 @@\n \n def text_of(attachment: Path) -> str:\n     \"\"\"The attachment is saved under the name that its sender gave it.\"\"\"\n-    return subprocess.check_output(f\"pdftotext -layout '{attachment}' -\", shell=True, text=True)\n+    return subprocess.check_output([\"pdftotext\", \"-layout\", attachment.resolve(), \"-\"], text=True)\n \n \n def total_cents(attachment: Path) -> int | None:\n"
salt: 5533f6ededcc896f049d5bb0589d74fa
