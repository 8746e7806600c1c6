bugs: []
