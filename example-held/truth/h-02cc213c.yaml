bugs:
- id: b1
  description: 'The promise''s executor is async, so a key that cannot be read never rejects `listen`: the caller cannot handle it, and the rejection is unhandled.'
  locations:
  - file: src/listener.js
    line: 8
    end_line: 10
  category: error-handling
  severity: medium
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/listener.js b/src/listener.js\n--- a/src/listener.js\n+++ b/src/listener.js\n@@ -4,10 +4,10 @@\n const https = require('node:https');\n \n /** Resolves with the listening server, or rejects if it cannot start. */\n-function listen(settings, handler) {\n-  return new Promise(async (resolve, reject) => {\n-    const key = await fs.readFile(settings.keyPath);\n-    const cert = await fs.readFile(settings.certificatePath);\n+async function listen(settings, handler) {\n+  const key = await fs.readFile(settings.keyPath);\n+  const cert = await fs.readFile(settings.certificatePath);\n+  return new Promise((resolve, reject) => {\n     const server = https.createServer({ key, cert }, handler);\n     server.once('error', reject);\n     server.listen(settings.port, () => resolve(server));\n"
salt: c6d8ce7b1bfb1b2ec082bd6171cb765e
