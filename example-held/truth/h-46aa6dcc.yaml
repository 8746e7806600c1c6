bugs:
- id: b1
  description: The visitor's cookie is unpickled, so anyone can run code on the server by sending one of their own.
  locations:
  - file: shop/recent.py
    line: 12
  category: security
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/shop/recent.py b/shop/recent.py\n--- a/shop/recent.py\n+++ b/shop/recent.py\n@@ -1,7 +1,7 @@\n \"\"\"Remember in a cookie which products a visitor looked at.\"\"\"\n \n import base64\n-import pickle\n+import json\n \n SHOWN = 8\n \n@@ -9,11 +9,11 @@\n def from_cookie(cookie: str) -> list[str]:\n     if not cookie:\n         return []\n-    return pickle.loads(base64.urlsafe_b64decode(cookie))\n+    return json.loads(base64.urlsafe_b64decode(cookie))\n \n \n def to_cookie(skus: list[str]) -> str:\n-    return base64.urlsafe_b64encode(pickle.dumps(skus)).decode()\n+    return base64.urlsafe_b64encode(json.dumps(skus).encode()).decode()\n \n \n def viewed(cookie: str, sku: str) -> str:\n"
salt: f5948959f65fd456add058232f8036c1
