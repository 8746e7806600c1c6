repo: example/chat
language: JavaScript
title: Keyword alerts
source: sources/keyword-alerts
tracks: [scan, repair]
