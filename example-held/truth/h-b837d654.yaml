bugs:
- id: b1
  description: The whole request body is spread over the message, so an author can also set `authorId` or `roomId` and post as someone else.
  locations:
  - file: src/edits.js
    line: 13
  category: security
  severity: medium
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/edits.js b/src/edits.js\n--- a/src/edits.js\n+++ b/src/edits.js\n@@ -10,7 +10,7 @@\n   if (now - message.sentAt > EDIT_WINDOW_MS) return { status: 409 };\n   if (typeof body.text !== 'string' || body.text === '') return { status: 400 };\n \n-  const edited = { ...message, ...body, editedAt: now };\n+  const edited = { ...message, text: body.text, editedAt: now };\n   await store.put(id, edited);\n   return { status: 200, message: edited };\n }\n"
salt: f9ae2f4a848c76e009e3e5cb128e7e10
