import json
import os

import yaml

from graphmodel.files import bundled


def test_generated_word_lists():
    words = yaml.load((bundled.MODELS / "words.yaml").read_bytes(), yaml.BaseLoader)
    if os.environ.get("REGENERATE"):
        bundled.WORDS.write_text(json.dumps(words, ensure_ascii=False, indent=1) + "\n", "utf-8")
    assert json.loads(bundled.WORDS.read_bytes()) == words, "run `make generated`"
