"""Records which path rules the host has loaded for an agent."""

from oracles.hook import main

if __name__ == "__main__":
    main()
