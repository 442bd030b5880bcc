from fontnet.cli import main

main()
