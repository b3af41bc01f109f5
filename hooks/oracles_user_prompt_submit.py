"""UserPromptSubmit: renews the gate's wakes, and shows the notices that are waiting."""

from oracles.hook import main

if __name__ == "__main__":
    main()
