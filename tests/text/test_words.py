import json
import os

import pytest
import yaml

from graphmodel.files import bundled


@pytest.mark.parametrize("name", bundled.GENERATED)
def test_generated_copies(name):
    table = yaml.load((bundled.MODELS / f"{name}.yaml").read_bytes(), yaml.BaseLoader)
    copy = bundled.MODELS / f"{name}.json"
    if os.environ.get("REGENERATE"):
        copy.write_text(json.dumps(table, ensure_ascii=False, indent=1) + "\n", "utf-8")
    assert json.loads(copy.read_bytes()) == table, "run `make generated`"
