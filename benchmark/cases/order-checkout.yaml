repo: example/shop
language: Python
title: Checkout
source: sources/order-checkout
