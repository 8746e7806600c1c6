repo: example/gateway
language: JavaScript
held: true
title: Request quotas
source: sources/h-6fde595a
tracks: [scan, repair]
