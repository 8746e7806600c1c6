bugs:
- id: b1
  description: '`map` passes each index to `parseInt` as the radix, so ages after the first are NaN or wrong and those adults count as children.'
  locations:
  - file: src/party.js
    line: 7
  category: null-or-type
  severity: medium
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/party.js b/src/party.js\n--- a/src/party.js\n+++ b/src/party.js\n@@ -4,7 +4,7 @@\n \n /** The search form sends the guests' ages as \"34,31,7\". */\n function parseAges(text) {\n-  return text.split(',').map(parseInt);\n+  return text.split(',').map(Number);\n }\n \n function party(text) {\n"
salt: 8dee046bea77d3d7f6a1ba687483e762
