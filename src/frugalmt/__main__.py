import sys

from frugalmt.cli.main import main

sys.exit(main())
