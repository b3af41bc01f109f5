"""After a failed shell command: checks the files that it changed."""

from oracles.hook import main

if __name__ == "__main__":
    main()
