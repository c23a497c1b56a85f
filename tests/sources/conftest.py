from tests.handoffs.conftest import git, read, read_all, write  # noqa: F401
