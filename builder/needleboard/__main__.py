from needleboard.cli import main

main()
