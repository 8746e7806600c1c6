bugs:
- id: b1
  description: The `page` parameter is joined to the folder unchecked, so `../` in it reads any file that the gateway can.
  locations:
  - file: src/docs.js
    line: 10
  category: security
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/docs.js b/src/docs.js\n--- a/src/docs.js\n+++ b/src/docs.js\n@@ -7,7 +7,7 @@\n \n /** Serves the API's documentation from a folder. */\n async function serveDocs(folder, query) {\n-  const file = path.join(folder, query.get('page') ?? 'index.html');\n+  const file = path.join(folder, path.basename(query.get('page') ?? 'index.html'));\n   try {\n     const body = await fs.readFile(file);\n     return { status: 200, type: TYPES[path.extname(file)] ?? 'text/plain', body };\n"
salt: 0f6acb86cc7fe07f520520c6e23c875d
