repo: example/chat
language: JavaScript
title: Room invitations
source: sources/room-invitations
tracks: [scan, repair]
