repo: example/gateway
language: JavaScript
held: true
title: Sign-in return address
source: sources/h-7ad4deae
tracks: [scan, repair]
