"""On a prompt: resets the gate's wake count, and shows the queued notices."""

from oracles.hook import main

if __name__ == "__main__":
    main()
