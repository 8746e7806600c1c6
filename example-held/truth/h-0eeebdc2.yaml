bugs: []
salt: "b8bd50a8f82c54f249f3a2b4d693695b"
