repo: example/pipeline
language: Python
title: Latency alerts
source: sources/latency-windows
