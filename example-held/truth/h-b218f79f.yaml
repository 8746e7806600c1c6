bugs: []
salt: a5d0aeef1a9dc70742ef59017e91b781
