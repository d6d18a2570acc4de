from bayeselo.cli import main

main()
