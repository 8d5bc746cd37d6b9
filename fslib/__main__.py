from fslib.cli import main

main()
