bugs:
- id: b1
  description: The handler assigns to the constant `waitMs`, so the first failed connection ends in a TypeError instead of another try.
  locations:
  - file: src/reconnect.js
    line: 16
  category: error-handling
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/reconnect.js b/src/reconnect.js\n--- a/src/reconnect.js\n+++ b/src/reconnect.js\n@@ -6,7 +6,7 @@\n \n /** Tries until it is connected or told to stop, and waits twice as long each time. */\n async function reconnect(open, signal, log) {\n-  const waitMs = 250;\n+  let waitMs = 250;\n   while (!signal.aborted) {\n     try {\n       return await open();\n"
salt: 5ecb3af799735939c03177de6e55c532
