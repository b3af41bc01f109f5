"""PostToolUse: formats the file, and tells the agent what its edit broke."""

from oracles.hook import main

if __name__ == "__main__":
    main()
