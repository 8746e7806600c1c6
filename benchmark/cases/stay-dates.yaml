repo: example/booking
language: JavaScript
title: Stay dates
source: sources/stay-dates
