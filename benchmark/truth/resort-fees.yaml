bugs:
- id: b1
  description: '`??` applies to the whole sum, not to the fee, so the price is NaN at every hotel without
    a resort fee.'
  locations:
  - file: src/price.js
    line: 7
  category: null-or-type
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/price.js b/src/price.js\n--- a/src/price.js\n+++ b/src/price.js\n@@ -4,7 +4,7\
    \ @@\n \n /** Most hotels charge no resort fee, and leave the field out. */\n function nightlyCents(room,\
    \ hotel) {\n-  return room.rateCents + hotel.resortFeeCents ?? 0;\n+  return room.rateCents + (hotel.resortFeeCents\
    \ ?? 0);\n }\n \n function stayCents(room, hotel, nights) {\n"
