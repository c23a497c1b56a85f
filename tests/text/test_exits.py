"""No verb lets a credential out, and no server is sent one."""

import json
from hashlib import sha256

import pytest

import graphmodel
from graphmodel.cli.verbs import VERBS
from tests.releases.stored import Release
from tests.releases.workspace import PASSWORD
from tests.support import unpacked, write_handoff

# In parts, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "Zq7xK2mW9v" + "T4bN7cR1pLd5Hs8Jf3Gy6Ue0Ai"
IN_COLUMN, PLAIN, LISTED = "Wint3r" + "Harbor!9", "marma" + "lade", "Maple" + "Tr33House"
HEX = "9f86d081884c7d659a2f" * 2
SECRETS = TOKEN[:12], IN_COLUMN[:8], PLAIN, LISTED[:8], HEX[:7]
NOTE = f"""# Handoff

## Decisions

- Deploy the mirror, from the old box in the shed and not from anywhere, with {TOKEN}.
- Deploy hooks sign with the token `{HEX}`.

## Gotchas

| Service | User | Password |
|---|---|---|
| grafana deploy | ops | {IN_COLUMN} |
| minio deploy | ops | {PLAIN} |

## Next steps

Passwords:
- Deploy wiki: {LISTED}
"""
MODEL, DB, ROOT = ["--model", "memory"], ["--db", "graph.kgl"], "shop"
FILE, DRY = f"{ROOT}/HANDOFF.md", ["--db", "other.kgl", "--dry-run"]
CYPHER = "MATCH (n) RETURN n.text, n.name"

# The runs of each verb that prints a note's text.
QUOTING = {
    "sync": [[ROOT, *MODEL, *DRY], [ROOT, *MODEL, *DRY, "--json"]],
    "import": [[ROOT, "--markdown", *MODEL, *DRY, "--json"]],
    "reconcile": [[ROOT, "--markdown", *MODEL, *DRY, "--json"]],
    "rebuild": [[ROOT, "--markdown", *MODEL, *DRY, "--json"]],
    "forget": [[ROOT, *DB, "--dry-run"], [ROOT, *DB, "--dry-run", "--json"]],
    "snapshot": [DB, [*DB, "--portable"]],
    "feed": [DB],
    "search": [["deploy", *DB, "--format", it] for it in ("json", "csv", "table")],
    "show": [["HANDOFF.md", *DB], ["HANDOFF.md:12", *DB, "--json"]],
    "brief": [["-o", "-", *DB]],
    "query": [[CYPHER, *DB], ["MATCH (n) RETURN n", *DB, "--json"], ["about", "deploy", *DB]],
    "view": [["-o", "-", *DB]],
    "read": [[FILE], [FILE, "--json"]],
    "explain": [
        ["--handoff", FILE, *MODEL, "--json"],
        ["--handoff", FILE, *MODEL, "--line", "13"],
        ["--corpus", ROOT, *MODEL, "--against", "default", "--json"],
    ],
    "dump": [[ROOT, *MODEL, "--format", it] for it in ("cypher", "graphml", "jsonl")],
    "ai-requests": [["series", *MODEL]],
}
# These could, in a warning, a failed check or a dry run.
MAY_QUOTE = {"status": [[*DB, "--json"]], "test": [[ROOT, *MODEL]], "import-pending": [DRY]}
TESTED_WITH_THEIR_KIND = {"serve", "hook", "ai-run", "import-saved"}
QUOTE_NOTHING = {"setup", "validate-model", "compile", "ai-apply", "validate", "collect"}
QUOTE_NOTHING |= {"remember", "retire"}
WRITE_BESIDE_NOTES = {"export", "extract", "inventory", "recover", "publish"}


def leaks(text):
    return [secret for secret in SECRETS if secret in unpacked(str(text))]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ROOT).mkdir()
    (tmp_path / FILE).write_text(NOTE)
    earlier = {"decisions": ["Deploy the mirror by hand."], "next": ["Deploy grafana and minio."]}
    write_handoff(tmp_path / "series", 1, **earlier)
    (tmp_path / "series" / "HANDOFF-002.md").write_text(NOTE)
    return tmp_path / ROOT


def test_every_verb_is_accounted_for(cli):
    others = TESTED_WITH_THEIR_KIND | QUOTE_NOTHING | WRITE_BESIDE_NOTES
    assert {*QUOTING, *MAY_QUOTE, *others} == set(VERBS)
    for verb in (*QUOTING, *MAY_QUOTE, "serve", "import-saved"):
        assert "--no-mask" in cli(verb, "--help").out, verb


@pytest.mark.parametrize("verb", [*QUOTING, *MAY_QUOTE])
def test_a_verb_prints_credentials_only_when_asked(verb, shop, cli):
    assert cli("sync", ROOT, *MODEL, *DB).code == 0
    for args in (QUOTING | MAY_QUOTE)[verb]:
        masked, bare = cli(verb, *args), cli(verb, *args, "--no-mask")
        assert (masked.code, bare.code) == (0, 0), masked.err
        assert leaks(masked.out + masked.err) == [], args
        assert verb in MAY_QUOTE or leaks(bare.out), args


def test_a_dump_as_csv_is_masked(shop, tmp_path):
    dumped = graphmodel.dump(shop, format="csv", out="out", model="memory")
    text = "".join((tmp_path / file).read_text() for file in dumped.files)
    assert "grafana" in text and leaks(text) == []
    assert unpacked(text).count("grafana") > text.count("grafana")


def test_the_api_masks_unless_told(shop, embedded):
    embedded.sync([shop], model="memory")
    scope = {"target": embedded.target}
    for call in (
        lambda **more: graphmodel.search("deploy", **scope, **more),
        lambda **more: graphmodel.query(CYPHER, **scope, **more),
        lambda **more: graphmodel.show("HANDOFF.md", **scope, **more),
        lambda **more: graphmodel.read(FILE, **more),
        lambda **more: graphmodel.facts(NOTE, model="memory", **more),
    ):
        assert leaks(call()) == [] and len(leaks(call(mask=False))) == len(SECRETS)


def test_an_error_masks_its_excerpt(shop, cli):
    (shop / "HANDOFF.md").write_text(f"---\nhandoff_schema: 2\nnote: [{TOKEN}: }}\n---\n{NOTE}")
    (model := shop / "model.yaml").write_text(f"version: 1\nnodes: [{TOKEN}: }}\n")
    for args in (["read", FILE], ["validate-model", model], ["sync", ROOT, *DB, "--verbose"]):
        assert leaks(cli(*args)) == []
    with pytest.raises(graphmodel.GraphModelError) as raised:
        graphmodel.validate_model(model)
    assert "[masked]" in repr(raised.value) and leaks(repr(raised.value)) == []


def test_what_show_unmasks_is_the_file_as_it_was_synced(shop, embedded):
    embedded.sync([shop], model="memory")
    (shop / "HANDOFF.md").write_text(NOTE.replace("| minio deploy", "| other"))
    shown = graphmodel.show("HANDOFF.md", mask=False, target=embedded.target).text
    assert IN_COLUMN in shown and "| minio deploy | ops | [masked] |" in shown


@pytest.mark.parametrize("verb", ["sync", "import_handoffs", "reconcile", "rebuild"])
def test_a_server_is_sent_masked_rows(verb, shop, neo4j, embedded):
    def write(graph, **more):
        form = {} if verb == "sync" else {"form": "markdown"}
        return getattr(graphmodel, verb)(shop, model="memory", target=graph.target, **form, **more)

    write(embedded)
    write(neo4j, mask=False)
    assert len(leaks(neo4j.everything())) == len(SECRETS)
    write(neo4j)
    stored = neo4j.everything()
    assert leaks(stored) == []
    assert not any(sha256(it.encode()).hexdigest()[:16] in stored for it in (IN_COLUMN, LISTED))
    snapshots = [graphmodel.snapshot(target=it.target) for it in (neo4j, embedded)]
    assert snapshots[0] == snapshots[1]
    assert write(neo4j).nodes.updated == 0 and neo4j.everything() == stored


@pytest.mark.parametrize("order", ["together", "in batches", "label first", "copy first"])
def test_a_server_holds_no_copy_from_another_note(order, shop, neo4j, embedded, tmp_path):
    write_handoff(copy := tmp_path / "copy", 1, decisions=[f"Keep {HEX} until Friday."])
    syncs = {"label first": [[shop], [copy]], "copy first": [[copy], [shop]]}
    for folders in syncs.get(order, [[copy, shop]]):
        neo4j.sync(folders, model="memory", batch=1 if order == "in batches" else None)
    assert "Keep [masked] until Friday." in neo4j.everything() and HEX[:8] not in neo4j.everything()
    assert neo4j.sync([copy, shop]).nodes.updated == 0


def test_cypher_cannot_cut_a_credential_out_of_its_mask(shop, graph, tmp_path):
    def pieces(**more):
        cut = "MATCH (n) WHERE n.text IS NOT NULL RETURN toUpper(n.text) AS a, split(n.text, '')"
        rows = graphmodel.query(cut, target=graph.target, **more).rows
        return [it for row in rows for it in (row["a"], "".join([*row.values()][1]))]

    write_handoff(copy := tmp_path / "copy", 1, decisions=[f"Keep {HEX} until Friday."])
    graph.sync([copy], model="memory")
    assert f"Keep {HEX} until Friday." in pieces()
    graph.sync([shop])
    for _ in range(2):
        assert "Keep [masked] until Friday." in pieces()
        assert not [it for it in SECRETS if it.upper() in str(pieces()).upper()]
        is_whole = len(leaks(pieces(mask=False))) == len(SECRETS)
        assert is_whole == (graph.target.uri is None)


def test_sidecars_keep_credentials_and_a_server_does_not_get_them(tmp_path, neo4j):
    (note := tmp_path / "HANDOFF-001.md").write_text(NOTE)
    graphmodel.export(note)
    [sidecar] = tmp_path.glob("*.json")
    assert TOKEN in sidecar.read_text()
    graphmodel.import_handoffs(tmp_path, target=neo4j.target)
    stored = neo4j.everything()
    assert "grafana" in stored and leaks(stored) == []


def test_a_record_has_one_short_id_on_both_engines(shop, neo4j, embedded):
    def ids(graph):
        graph.sync([shop], model="memory")
        rows = graphmodel.query("decisions", target=graph.target).rows
        return {row["text"]: row["short_id"] for row in rows}

    assert ids(neo4j) == ids(embedded)


def test_any_sync_masks_what_an_earlier_release_left_on_a_server(tmp_path, neo4j):
    [release] = (each for each in Release.all() if str(each) == "0.2.0")
    release.restore_graph("locker", neo4j)
    # It kept the digests of weak passwords too.
    abouts = neo4j.by_hand("MATCH (n) WHERE n._about IS NOT NULL RETURN n._about AS about")
    digests = [it for row in abouts for it in json.loads(row["about"]).get("secrets", ())]
    assert digests and PASSWORD in neo4j.everything()
    (other := tmp_path / "other").mkdir()
    (other / "HANDOFF.md").write_text("## Decisions\n- Ship it.\n")
    neo4j.sync([other])
    stored = neo4j.everything()
    assert "Staging refused" in stored and "[masked]" in stored
    assert [it for it in (PASSWORD, *digests) if it in stored] == []
