bugs: []
salt: 3c292daaf66562cb569cafc5f68d91b4
