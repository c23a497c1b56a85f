import pytest

from graphmodel.text.steps import is_done_by

STEPS = [
    ("Add tax lines.", "Add tax lines to receipts", True),
    ("**Tax lines**: the till needs them before May, as the law says.", "feat: tax lines", True),
    ("Implement pagination", "feat: pagination", True),
    ("Merge PR #12", "Merge pull request #12 from shop/rye", True),
    ("Add retry logic to the flour uploader", "fix(uploader): retry flour orders on timeout", True),
    ("Mixed content\nPut a Caddy proxy with TLS before the till.", "till: Caddy proxy, TLS", True),
    ("Add tax lines.", "WIP tax lines", False),
    ("Add tax lines.", 'Revert "Add tax lines"', False),
    ("Test the tax lines.", "Add tax lines", False),
    ("Remove the tax lines.", "Add tax lines", False),
    ("Add CSV export to the orders page", "Add CSV export to the users page", False),
    ("Finish phase 3 of the oven work", "Oven work, phase 2: the door", False),
    ("Fix the tests", "Add tests for the till", False),
]


@pytest.mark.parametrize(("step", "subject", "is_done"), STEPS)
def test_a_subject_shows_that_a_step_was_done(step, subject, is_done):
    assert is_done_by(step, subject) == is_done
