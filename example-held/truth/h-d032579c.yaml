bugs: []
salt: "c825d695803c9f9cbc69d782178c2db7"
