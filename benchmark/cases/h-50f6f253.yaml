repo: example/chat
language: JavaScript
held: true
title: Attachments
source: sources/h-50f6f253
tracks: [scan, repair]
