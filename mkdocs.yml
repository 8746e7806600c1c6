# Your own pages are the Markdown files in pages/. The benchmark's settings are in benchmark/benchmark.yaml.
# This `site_name` stands for the benchmark's name. Change it to show another.
site_name: Needleboard
docs_dir: pages
theme:
  name: material
  # palette: {primary: teal}
plugins:
  - needleboard
