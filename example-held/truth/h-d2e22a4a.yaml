bugs:
- id: b1
  description: The status is assigned instead of compared, so any failed push, even a passing outage, unregisters the device.
  locations:
  - file: src/push.js
    line: 9
  category: error-handling
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/push.js b/src/push.js
    --- a/src/push.js
    +++ b/src/push.js
    @@ -6,7 +6,7 @@
       try {
         await push.send(device.endpoint, payload);
       } catch (error) {
    -    if (error.status = GONE) {
    +    if (error.status === GONE) {
           await devices.remove(device.id);
         } else {
           log.warn(`push to ${device.id} failed: ${error.message}`);
salt: 084e98dd8495470714a4ef619aa8bc4e
