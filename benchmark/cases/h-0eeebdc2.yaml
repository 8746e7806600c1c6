repo: example/chat
language: JavaScript
held: true
title: Outgoing messages
source: sources/h-0eeebdc2
tracks: [scan, repair]
