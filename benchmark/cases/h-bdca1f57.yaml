repo: example/gateway
language: JavaScript
held: true
title: Forwarding headers
source: sources/h-bdca1f57
tracks: [scan, repair]
