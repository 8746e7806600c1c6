bugs:
- id: b1
  description: The digest's bytes are compared with the manifest's hexadecimal string and never equal it, so every file is downloaded again.
  locations:
  - file: pipeline/checksums.py
    line: 17
  category: null-or-type
  severity: low
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/pipeline/checksums.py b/pipeline/checksums.py\n--- a/pipeline/checksums.py\n+++ b/pipeline/checksums.py\n@@ -14,7 +14,7 @@\n     if not path.is_file():\n         return False\n     with path.open(\"rb\") as file:\n-        return hashlib.file_digest(file, \"sha256\").digest() == checksum\n+        return hashlib.file_digest(file, \"sha256\").hexdigest() == checksum\n \n \n def to_download(folder: Path, manifest: dict[str, str]) -> list[str]:\n"
salt: e270ce48c8ef8b6f50bf82b3970be5a5
