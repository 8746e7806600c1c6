repo: example/gateway
language: JavaScript
title: Upstream replies
source: sources/upstream-replies
