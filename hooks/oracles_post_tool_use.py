"""After a write or a shell command: formats and checks the changed files."""

from oracles.hook import main

if __name__ == "__main__":
    main()
