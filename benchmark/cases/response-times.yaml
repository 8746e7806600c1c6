repo: example/gateway
language: JavaScript
title: Response time report
source: sources/response-times
