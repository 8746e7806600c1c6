bugs:
- id: b1
  description: The fourth case repeats `expired_card` where `issuer_unavailable` is meant, so a bank's outage is reported as a final decline and never retried.
  locations:
  - file: src/declines.js
    line: 12
    end_line: 13
  category: error-handling
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/declines.js b/src/declines.js
    --- a/src/declines.js
    +++ b/src/declines.js
    @@ -9,7 +9,7 @@
           return { retry: false, text: 'The card has expired.' };
         case 'incorrect_cvc':
           return { retry: false, text: 'Check the security code.' };
    -    case 'expired_card':
    +    case 'issuer_unavailable':
           return { retry: true, text: 'The bank did not answer. We will try again.' };
         default:
           return { retry: false, text: 'The card was declined.' };
salt: 0010e344eeec93da673271da19f3313b
