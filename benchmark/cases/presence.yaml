repo: example/chat
language: JavaScript
title: Presence
source: sources/presence
tracks: [scan, repair]
