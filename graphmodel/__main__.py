import sys

from graphmodel.cli import program

sys.exit(program())
