repo: example/chat
language: JavaScript
held: true
title: Reply previews
source: sources/h-f507d3ef
tracks: [scan, repair]
