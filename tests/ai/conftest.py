from tests.ai_verbs.conftest import git, shop

__all__ = ["git", "shop"]
