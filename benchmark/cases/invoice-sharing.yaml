repo: example/ledger
language: Python
title: Invoice sharing
source: sources/invoice-sharing
tracks: [scan, repair]
