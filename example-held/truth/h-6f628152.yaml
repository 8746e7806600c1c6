bugs:
- id: b1
  description: The warehouse's certificate is not verified, so anyone on the network path can pose as it and take the token and the rows.
  locations:
  - file: pipeline/warehouse.py
    line: 9
  category: security
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/pipeline/warehouse.py b/pipeline/warehouse.py\n--- a/pipeline/warehouse.py\n+++ b/pipeline/warehouse.py\n@@ -6,7 +6,7 @@\n \n \n def upload(host: str, token: str, rows: list[dict]) -> None:\n-    context = ssl._create_unverified_context()\n+    context = ssl.create_default_context()\n     connection = http.client.HTTPSConnection(host, timeout=30, context=context)\n     headers = {\"Authorization\": f\"Bearer {token}\", \"Content-Type\": \"application/json\"}\n     try:\n"
salt: 92a15e217b7017ec14c7a3d95f04ac8e
