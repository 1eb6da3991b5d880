from forechord.cli import main

main()
