bugs:
- id: b1
  description: The descriptor that `mkstemp` opens is never used or closed, so each batch with rejects
    leaks one until the worker can open no more files.
  locations:
  - file: pipeline/rejects.py
    line: 15
    end_line: 16
  category: resource-leak
  severity: medium
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/pipeline/rejects.py b/pipeline/rejects.py\n--- a/pipeline/rejects.py\n+++ b/pipeline/rejects.py\n\
    @@ -13,7 +13,7 @@\n \n def keep_rejects(rows: list[dict], folder: str) -> str:\n     descriptor, path\
    \ = tempfile.mkstemp(suffix=\".json\", dir=folder)\n-    with open(path, \"w\", encoding=\"utf-8\"\
    ) as file:\n+    with open(descriptor, \"w\", encoding=\"utf-8\") as file:\n         json.dump(rows,\
    \ file)\n     return os.path.basename(path)\n \n"
