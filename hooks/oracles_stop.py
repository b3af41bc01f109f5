"""Stop: holds the agent to what it broke in this turn."""

from oracles.hook import main

if __name__ == "__main__":
    main()
