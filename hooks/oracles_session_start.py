"""SessionStart: repairs PATH and warms the daemon."""

from oracles.hook import main

if __name__ == "__main__":
    main()
