"""`python -m surrobench` is the `surrobench` command."""

from surrobench.cli import main

if __name__ == "__main__":
    main()
