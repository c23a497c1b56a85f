"""A shared server never learns this machine's folders."""

import base64
import shutil
import subprocess
import zlib

import pytest

import graphmodel
from graphmodel.engines import target
from graphmodel.files import bundled

EVERYTHING = "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN properties(n), properties(r)"


@pytest.fixture
def shop(tmp_path):
    root = tmp_path / "secret client" / "shop"
    (folder := root / ".handoff").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", root], check=True)
    (folder / "graph-project-id").write_text("7b0f1c52-3c1e-4b7e-9d55-0a8f6f4e2d11\n")
    (folder / "HANDOFF-001.md").write_text("# One\n\nNo records, so a warning.\n")
    (folder / "HANDOFF-001 (conflicted copy).md").write_text("# One\n")
    (folder / "HANDOFF-002.md").write_text("# Two\n\n## Decisions\n\n- Serve /api/v1/items.\n")
    shutil.copy(bundled.MODELS / "memory.yaml", root.parent / "model.yaml")
    return root


@pytest.mark.parametrize("was_local", [False, True])
def test_the_server_has_no_folder_and_the_owner_sees_them(
    neo4j, shop, home, monkeypatch, was_local
):
    check = target.checked_uri

    def stored():
        ledgers = neo4j.by_hand("MATCH (n) WHERE n._facts IS NOT NULL RETURN n._facts AS facts")
        assert ledgers
        unpacked = [zlib.decompress(base64.b64decode(it["facts"])) for it in ledgers]
        return str([neo4j.by_hand(EVERYTHING), unpacked])

    if was_local:
        graphmodel.import_handoffs(shop / ".handoff", form="markdown", target=neo4j.target)
        assert "secret client" in stored()
    monkeypatch.setattr(target, "checked_uri", lambda *it: (check(*it)[0], True))
    first = neo4j.sync(shop, model=shop.parent / "model.yaml")
    assert shop.parent.parent.name not in stored() and "secret client" not in stored()
    assert "/shop/.handoff" in stored() and "Serve /api/v1/items." in stored()

    shutil.rmtree(home / ".cache")
    before, again = stored(), neo4j.sync(shop)
    assert again.handoffs.unchanged == 2 and stored() == before
    assert {str(it.span) for it in again.warnings} == {str(it.span) for it in first.warnings}

    shutil.rmtree(home)
    assert neo4j.sync(shop, model=shop.parent / "model.yaml").nodes.deleted == 0
    assert "secret client" not in stored()
    (shop / ".handoff" / "HANDOFF-002.md").unlink()
    assert neo4j.sync(shop).handoffs.removed == 1
