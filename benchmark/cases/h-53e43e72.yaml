repo: example/gateway
language: JavaScript
held: true
title: Partial downloads
source: sources/h-53e43e72
tracks: [scan, repair]
