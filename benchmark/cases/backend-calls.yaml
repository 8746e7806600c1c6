repo: example/gateway
language: JavaScript
title: Backend calls
source: sources/backend-calls
tracks: [scan, repair]
