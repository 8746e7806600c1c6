# What a tool is given. The file's name is the case's id.
repo: example/shop
language: python
title: Splitting results into pages
source: sources/first-case
scope: [paging.py]
