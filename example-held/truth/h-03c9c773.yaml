bugs:
- id: b1
  description: '`NotImplemented` is raised in place of `NotImplementedError`, which gives a TypeError, so one file in another format stops the folder instead of being skipped.'
  locations:
  - file: pipeline/formats.py
    line: 14
  category: error-handling
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/pipeline/formats.py b/pipeline/formats.py\n--- a/pipeline/formats.py\n+++ b/pipeline/formats.py\n@@ -11,7 +11,7 @@\n             return list(csv.DictReader(file))\n         if path.suffix == \".jsonl\":\n             return [json.loads(line) for line in file if line.strip()]\n-    raise NotImplemented(f\"no reader for {path.suffix}\")\n+    raise NotImplementedError(f\"no reader for {path.suffix}\")\n \n \n def read_folder(folder: Path) -> tuple[list[dict], list[str]]:\n"
salt: 623342220efba5532c5150dfcac9ab10
