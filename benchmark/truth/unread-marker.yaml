bugs:
- id: b1
  description: The search starts at `messages.length`, one past the last message, so it throws a TypeError
    on every call.
  locations:
  - file: src/unread.js
    line: 5
  category: off-by-one
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/unread.js b/src/unread.js\n--- a/src/unread.js\n+++ b/src/unread.js\n@@ -2,7\
    \ +2,7 @@\n \n /** Messages are oldest first. Gives -1 if none was read. */\n function lastReadIndex(messages,\
    \ readAt) {\n-  for (let index = messages.length; index >= 0; index -= 1) {\n+  for (let index = messages.length\
    \ - 1; index >= 0; index -= 1) {\n     if (messages[index].sentAt <= readAt) return index;\n   }\n\
    \   return -1;\n"
