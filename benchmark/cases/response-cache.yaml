repo: example/gateway
language: JavaScript
title: Response cache
source: sources/response-cache
tracks: [scan, repair]
