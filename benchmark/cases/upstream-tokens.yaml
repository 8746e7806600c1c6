repo: example/gateway
language: JavaScript
title: Upstream credentials
source: sources/upstream-tokens
tracks: [scan, repair]
