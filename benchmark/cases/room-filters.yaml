repo: example/booking
language: JavaScript
title: Room filters
source: sources/room-filters
