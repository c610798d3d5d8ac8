"""Entry point for `python -m daypart.app` and for the frozen executable."""

from daypart.app.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
