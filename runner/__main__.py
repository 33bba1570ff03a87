import sys

from runner.cli import main

if __name__ == "__main__":
    # A terminal without θ or ² must not end a finished job in a traceback.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(main(sys.argv[1:]))
