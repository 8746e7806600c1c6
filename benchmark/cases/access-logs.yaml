repo: example/pipeline
language: Python
title: Access log summary
source: sources/access-logs
public_test: |-
  python3 -c "
  from pipeline.access_log import error_rate
  assert error_rate(['server restarted']) == 0"
tracks: [scan, repair, retry]
