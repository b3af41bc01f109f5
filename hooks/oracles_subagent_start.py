"""SubagentStart: gives a subagent the notes that name it."""

from oracles.hook import main

if __name__ == "__main__":
    main()
