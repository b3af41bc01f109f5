"""PreToolUse: keeps a secret off the disk, and notes the work tree before a shell command."""

from oracles.hook import main

if __name__ == "__main__":
    main()
