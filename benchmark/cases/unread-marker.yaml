repo: example/chat
language: JavaScript
title: Find the last message that a member has read
source: sources/unread-marker
diff: diffs/unread-marker.diff
tracks: [scan, review]
edition: 2
