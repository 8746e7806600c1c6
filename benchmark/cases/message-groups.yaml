repo: example/chat
language: JavaScript
title: Message grouping
source: sources/message-groups
