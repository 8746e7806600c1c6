repo: example/chat
language: JavaScript
held: true
title: Message search
source: sources/h-a0d1b997
tracks: [scan, repair]
