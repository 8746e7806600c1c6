repo: example/ledger
language: Python
title: Bank file import
source: sources/bank-import
