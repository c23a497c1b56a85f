import sys

from graphmodel.cli import main

sys.exit(main())
