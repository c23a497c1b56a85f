import gc
import pickle
import re
from importlib import import_module

from graphmodel.text.patterns import regex


def test_each_is_valid_and_reaches_a_worker_as_it_is():
    for module in "syncing.passes", "handoffs.document", "briefing.brief", "answers.query":
        import_module(f"graphmodel.{module}")
    kind = type(folded := regex("a", re.IGNORECASE))
    patterns = [it for it in gc.get_objects() if type(it) is kind]
    assert len(patterns) > 100 and folded.match("A")
    assert [it.flags for it in pickle.loads(pickle.dumps(patterns))] == [
        it.flags for it in patterns
    ]
