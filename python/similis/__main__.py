from similis.cli import main

main()
