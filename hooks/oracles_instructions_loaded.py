"""InstructionsLoaded: notes which rules the host has given to an agent."""

from oracles.hook import main

if __name__ == "__main__":
    main()
