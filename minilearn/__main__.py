"""`python -m minilearn` is the same as `minilearn`."""

import sys

from minilearn.cli import main

sys.exit(main())
