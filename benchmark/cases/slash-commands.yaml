repo: example/chat
language: JavaScript
title: Tell members why a command failed
source: sources/slash-commands
diff: diffs/slash-commands.diff
tracks: [scan, review]
edition: 2
