"""At the end of a session: hands on the work that no gate has checked."""

from oracles.hook import main

if __name__ == "__main__":
    main()
