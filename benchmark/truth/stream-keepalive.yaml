bugs:
- id: b1
  description: The `keepalive` timer is never cleared, so every closed stream keeps a timer running and
    its response in memory.
  locations:
  - file: src/streams.js
    line: 10
  category: resource-leak
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/streams.js b/src/streams.js\n--- a/src/streams.js\n+++ b/src/streams.js\n@@ -10,6\
    \ +10,7 @@\n   const keepalive = setInterval(() => response.write(':\\n\\n'), KEEPALIVE_MS);\n \n\
    \   response.once('close', () => {\n+    clearInterval(keepalive);\n     bus.off(topic, relay);\n\
    \   });\n }\n"
