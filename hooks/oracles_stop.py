"""At the end of a turn: checks all of the agent's changes."""

from oracles.hook import main

if __name__ == "__main__":
    main()
