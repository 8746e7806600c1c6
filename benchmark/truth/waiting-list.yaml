bugs:
- id: b1
  description: The guest leaves the list only after the await, so two overlapping cancellations offer
    both tables to one guest and remove another who got no offer.
  locations:
  - file: src/waiting-list.js
    line: 12
    end_line: 14
  category: concurrency
  severity: medium
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/src/waiting-list.js b/src/waiting-list.js\n--- a/src/waiting-list.js\n+++ b/src/waiting-list.js\n\
    @@ -9,9 +9,13 @@\n async function offerTable(list, table, messenger) {\n   const index = list.findIndex((guest)\
    \ => guest.seats <= table.seats);\n   if (index === -1) return null;\n-  const guest = list[index];\n\
    -  await messenger.offer(guest, table);\n-  list.splice(index, 1);\n+  const [guest] = list.splice(index,\
    \ 1);\n+  try {\n+    await messenger.offer(guest, table);\n+  } catch (error) {\n+    list.unshift(guest);\n\
    +    throw error;\n+  }\n   return guest;\n }\n \n"
