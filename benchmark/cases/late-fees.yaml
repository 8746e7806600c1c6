repo: example/ledger
language: Python
title: Late fees
source: sources/late-fees
