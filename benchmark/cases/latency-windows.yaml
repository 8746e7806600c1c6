repo: example/pipeline
language: Python
title: Latency alerts
source: sources/latency-windows
public_test: |-
  python3 -c "
  from pipeline.latency import moving_average
  assert moving_average([1, 3, 5], 2) == [2, 4]"
tracks: [scan, repair, retry]
