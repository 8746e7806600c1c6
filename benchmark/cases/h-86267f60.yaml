repo: example/gateway
language: JavaScript
held: true
title: Route table
source: sources/h-86267f60
tracks: [scan, repair]
