bugs:
- id: b1
  description: '`HttpError` sets `this.status` before it calls `super`, so making one throws a ReferenceError and an oversized body gets 500 instead of 413.'
  locations:
  - file: src/bodies.js
    line: 5
    end_line: 6
  category: error-handling
  severity: low
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/bodies.js b/src/bodies.js\n--- a/src/bodies.js\n+++ b/src/bodies.js\n@@ -2,8 +2,8 @@\n \n class HttpError extends Error {\n   constructor(status, message) {\n+    super(message);\n     this.status = status;\n-    super(message);\n   }\n }\n \n"
salt: cef4a69234d5c8dc5f046606c53ed63d
