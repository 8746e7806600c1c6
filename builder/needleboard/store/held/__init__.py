"""Keep held truth secret: encrypt results on held cases, and find files that give a case away."""
