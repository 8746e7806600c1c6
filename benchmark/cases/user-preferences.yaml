repo: example/chat
language: JavaScript
title: User preferences
source: sources/user-preferences
tracks: [scan, repair]
