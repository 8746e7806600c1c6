repo: example/ledger
language: Python
title: Splitting payments
source: sources/payment-split
tracks: [scan, repair]
