repo: example/chat
language: JavaScript
held: true
title: Image types
source: sources/h-05ce3210
tracks: [scan, repair]
