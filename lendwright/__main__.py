from lendwright.cli import main

main()
