"""PostToolUseFailure: checks what a failing shell command wrote."""

from oracles.hook import main

if __name__ == "__main__":
    main()
