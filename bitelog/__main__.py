from bitelog.cli import main

main()
