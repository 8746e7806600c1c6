bugs:
- id: b1
  description: The empty `catch` hides a full storage, so `saveDraft` returns true and the editor closes on a draft that was not saved.
  locations:
  - file: src/drafts.js
    line: 17
  category: error-handling
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/drafts.js b/src/drafts.js\n--- a/src/drafts.js\n+++ b/src/drafts.js\n@@ -14,7 +14,9 @@\n   }\n   try {\n     storage.setItem(keyOf(roomId), text);\n-  } catch {}\n+  } catch {\n+    return false;\n+  }\n   return true;\n }\n \n"
salt: e7d84f6adc209c8cc37d9149939e00bd
