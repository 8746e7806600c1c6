repo: example/booking
language: JavaScript
title: Exchange rates
source: sources/exchange-rates
