bugs:
- id: b1
  description: For a guest the optional chain gives undefined, and destructuring it throws a TypeError, so a message that mentions a guest notifies nobody.
  locations:
  - file: src/mentions.js
    line: 11
  category: null-or-type
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/mentions.js b/src/mentions.js\n--- a/src/mentions.js\n+++ b/src/mentions.js\n@@ -8,7 +8,7 @@\n \n /** Guests have no profile, and so have muted nothing. */\n function hasMuted(member, roomId) {\n-  const { mutedRooms = [] } = member.profile?.notifications;\n+  const { mutedRooms = [] } = member.profile?.notifications ?? {};\n   return mutedRooms.includes(roomId);\n }\n \n"
salt: f6b219a63433c278d48b2414f57fb972
