"""Run the command line as ``python -m ordinalstats``."""

from ordinalstats.cli import main

if __name__ == "__main__":
    main()
