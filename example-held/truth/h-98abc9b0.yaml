bugs:
- id: b1
  description: The exit status of `tar` is ignored, so a partition is deleted even when its archive could not be written.
  locations:
  - file: pipeline/cold_storage.py
    line: 19
  category: error-handling
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/cold_storage.py b/pipeline/cold_storage.py
    --- a/pipeline/cold_storage.py
    +++ b/pipeline/cold_storage.py
    @@ -16,5 +16,5 @@
         for partition in sorted(partitions.iterdir()):
             if is_old(partition, today):
                 target = cold / f"{partition.name}.tar.zst"
    -            subprocess.run(["/usr/bin/tar", "--zstd", "-cf", target, "-C", partition, "."])
    +            subprocess.run(["/usr/bin/tar", "--zstd", "-cf", target, "-C", partition, "."], check=True)
                 shutil.rmtree(partition)
salt: 587675f82afff54b9ce917f7de2f1ebe
