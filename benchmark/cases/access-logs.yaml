repo: example/pipeline
language: Python
title: Access log summary
source: sources/access-logs
