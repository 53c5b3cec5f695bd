"""`python -m watercast`."""

from watercast.cli import main

raise SystemExit(main())
