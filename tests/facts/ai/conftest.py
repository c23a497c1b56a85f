from tests.ai.conftest import git, shop

__all__ = ["git", "shop"]
