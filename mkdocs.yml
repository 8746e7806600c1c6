# For `mkdocs build` and `mkdocs serve`. The site's settings are in benchmark/benchmark.yaml.
site_name: Needleboard
docs_dir: benchmark
plugins:
  - needleboard
