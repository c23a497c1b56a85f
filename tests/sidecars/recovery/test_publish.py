from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

import graphmodel
from graphmodel import export, inventory, publish, recover
from graphmodel.sidecars.recovery.publish import Held, place

THEIRS = b"track: theirs\n"
THEIR_HASH = sha256(THEIRS).hexdigest()


@pytest.fixture(autouse=True)
def staged(old, audit):
    inventory(old)
    recover()


def test_published_files_import_twice_alike_and_regenerate_unchanged(old, audit, graph, cli, tree):
    sources = tree(old)
    places = "--candidates", audit / "candidates", "--manifest", audit / "manifest.json"
    assert len(cli("publish", *places, "--json").json["created"]) == 6
    published = tree(old)
    assert sources.items() <= published.items() and len(published) == 9
    assert cli("validate", old).code == cli("import", old, *graph.flags).code == 0
    first = graph.snapshot()
    graphmodel.import_handoffs(old, target=graph.target)
    assert graph.snapshot() == first
    assert graph.values("HandoffDocument", "metadata_profile") == ["historical"] * 3
    assert graph.values("HandoffDocument", "date") == ["2025-03-01", "2025-03-02T14:30"]
    assert len(graph.edges("CONTINUES")) == 2
    export(old)
    assert (len(publish().unchanged), tree(old)) == (6, published)


def test_recovery_keeps_the_ids_that_sync_gave(old, embedded):
    embedded.sync(old)
    publish()
    assert embedded.sync(old).handoffs.removed == 0


def test_an_occupied_place_is_held_until_its_hash_is_approved(old, cli, tree):
    (meta := old / "HANDOFF-002.meta.yaml").write_bytes(THEIRS)
    result = publish()
    assert [(each.destination, each.sha256) for each in result.held] == [
        (str(meta), THEIR_HASH),
        (str(old / "HANDOFF-002.graph.json"), None),
    ]
    assert recover().held == result.held
    assert (len(result.created), meta.read_bytes()) == (4, THEIRS)
    assert f"--replace {meta}={THEIR_HASH}" in cli("publish").err
    before = tree(old)
    outcome = cli("publish", "--replace", f"{meta}={'0' * 64}")
    assert (outcome.code, tree(old)) == (1, before)
    approval = "--replace", f"../shop/.handoff/{meta.name}={THEIR_HASH.upper()}", "--json"
    result = cli("publish", *approval).json
    assert (result["replaced"], len(result["created"]), result["held"]) == ([str(meta)], 1, [])
    assert len(cli("publish", *approval).json["unchanged"]) == 6


@pytest.mark.parametrize(
    ("approval", "code"),
    [
        ("HANDOFF-001.meta.yaml", 2),
        ("HANDOFF-001.meta.yaml=abc", 2),
        (f"HANDOFF-001.md={THEIR_HASH}", 1),
    ],
)
def test_a_bad_approval_publishes_nothing(old, cli, tree, approval, code):
    before = tree(old)
    assert (cli("publish", "--replace", old / approval).code, tree(old)) == (code, before)


def test_a_dangling_link_or_a_folder_is_held(old):
    (old / "HANDOFF-001.graph.json").symlink_to("elsewhere")
    (old / "HANDOFF-002.graph.json").mkdir()
    assert [each.sha256 for each in publish().held] == [None, None]
    assert not (old / "elsewhere").exists()


@pytest.mark.parametrize("approved", [None, THEIR_HASH])
def test_of_concurrent_writers_one_wins_whole(old, approved):
    file = old / "HANDOFF-001.meta.yaml"
    if approved:
        file.write_bytes(THEIRS)
    contents = [bytes([65 + n]) * 100_000 for n in range(8)]
    approvals = {file: approved} if approved else {}
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda data: place(0o600, approvals, file, data), contents))
    (winner,) = (n for n, outcome in enumerate(outcomes) if not isinstance(outcome, Held))
    assert (file.read_bytes(), list(old.glob(".tmp*"))) == (contents[winner], [])


@pytest.mark.parametrize(
    ("pattern", "before", "after", "said"),
    [
        ("shop/.handoff/HANDOFF-003.md", "Deliver", "Wait", "has changed since"),
        ("**/candidates/*/HANDOFF-003.meta.yaml", "null", "x", "candidate has changed"),
        ("**/manifest.json", '"shop"', '"bakery"', "another manifest"),
        ("**/recovery-report.json", '"path": "', '"path": "../', "inside the handoff folder"),
        ("**/recovery-report.json", '"schema_version": 1', '"schema_version": 2', "H023"),
    ],
)
def test_what_changed_after_staging_stops_all(
    old, tmp_path, cli, tree, pattern, before, after, said
):
    (file,) = tmp_path.glob(pattern)
    file.write_text(file.read_text("utf-8").replace(before, after), "utf-8")
    sources = tree(old)
    outcome = cli("publish")
    assert (outcome.code, said in outcome.err, tree(old)) == (1, True, sources)


def test_an_identity_that_appeared_meanwhile_stops_all(old, cli, tree):
    export(old / "HANDOFF-001.md")
    before = tree(old)
    outcome = cli("publish")
    assert (outcome.code, "H008" in outcome.err, tree(old)) == (1, True, before)
