from k8sim.cli import main

main()
