bugs:
- id: b1
  description: The bare `except` also catches the SystemExit of a stop signal, so a busy worker marks its job failed and carries on instead of stopping.
  locations:
  - file: pipeline/worker.py
    line: 20
  category: error-handling
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/worker.py b/pipeline/worker.py
    --- a/pipeline/worker.py
    +++ b/pipeline/worker.py
    @@ -17,7 +17,7 @@
             job = queue.take()
             try:
                 handlers[job.kind](job.payload)
    -        except:
    +        except Exception:
                 log.exception("job %s failed", job.id)
                 queue.fail(job)
             else:
salt: fe6234788470c508a5fe4aee4edd4772
