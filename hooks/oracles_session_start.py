"""At the start of a session: repairs PATH and starts the daemon."""

from oracles.hook import main

if __name__ == "__main__":
    main()
