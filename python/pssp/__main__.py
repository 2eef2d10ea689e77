from pssp.cli.main import main

main()
