"""PreToolUse: keeps a secret off the disk."""

from oracles.hook import main

if __name__ == "__main__":
    main()
