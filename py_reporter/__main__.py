from py_reporter.cli import main

main()
