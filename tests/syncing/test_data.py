"""Documents that are data or have it beside them, the checks on fields, and `warnings`."""

import pytest

import graphmodel
from graphmodel import GraphModelError

PARTS = {
    "yaml": 'title: Kiln 🔥\npart-no: 7\nsize: {width: 1.10}\nbins:\n- {name: "a/b", used: true}\n'
    "- {name: c, used: false}\n",
    "json": '{"title": "Kiln \\ud83d\\udd25",\n\t"part-no"\n:7, "size": {"width": 1.10}, "bins":'
    '[\n{"name": "a\\/b", "used": true}, {"name": "c", "used": false}]}',
    "toml": 'title = "Kiln 🔥"\npart-no = 7\nsize.width = 1.10\n[[bins]]\nname = "a/b"\n'
    'used = true\n[[bins]]\nname = "c"\nused = false\n',
}
EVERY_FILE = [f"parts/*.{suffix}" for suffix in (*PARTS, "md", "mdc")]
FIELDS = {
    "title": {},
    "number": {"path": '"part-no"', "type": "int", "required": True, "unique": True},
    "width": {"path": "size.width"},
    "bins": {"path": "bins[?used].name", "list": True},
}


def model(include=None, data=None, **more):
    props = {name: f"metadata.{name}" for name in FIELDS}
    return {
        "extends": "base",
        "documents": {
            "parts": {
                "include": [include] if include else EVERY_FILE,
                **({"data": data} if data else {}),
            }
        },
        "metadata": FIELDS,
        "nodes": {"part": {"labels": ["Part"], "identity": "source"}},
        "rules": {"document": {"sets": {"parts": {"node": "part", "props": props}}}},
    } | more


class Shop:
    def __init__(self, folder):
        self.root, self.target = folder / "shop", graphmodel.Target(db=folder / "graph.db")

    def write(self, files):
        for name, text in files.items():
            (path := self.root / "parts" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def sync(self, model=None, **options):
        return graphmodel.sync(self.root, model=model, target=self.target, **options)

    def parts(self, *names):
        cypher = f"MATCH (p:Part) RETURN {', '.join(f'p.{name}' for name in names)}"
        return sorted([*row.values()] for row in graphmodel.query(cypher, target=self.target).rows)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def places(diagnostics):
    return sorted(f"{it.code.id} {str(it.span).partition('parts/')[2]}" for it in diagnostics)


@pytest.mark.parametrize("suffix", PARTS)
@pytest.mark.parametrize("is_beside", [False, True])
def test_each_format_gives_the_same_fields(shop, suffix, is_beside):
    shop.write({f"kiln.{suffix}": PARTS[suffix], **({"kiln.md": "# Kiln\n"} if is_beside else {})})
    result = shop.sync(model("parts/*.md", f"*.{suffix}") if is_beside else model())
    assert not result.warnings
    assert shop.parts(*FIELDS) == [["Kiln 🔥", 7, "1.10", ["a/b"]]]


def test_a_document_follows_its_data_file(shop):
    shop.write({"a/README.md": "# A\n"})
    assert places(shop.sync(model("parts/*/README.md", "meta.yaml")).warnings) == [
        "H029 a/README.md:1"
    ]
    for number in (1, 2):
        shop.write({"a/meta.yaml": f"part-no: {number}\n"})
        assert shop.sync().documents.changed == 1
        assert shop.parts("number") == [[number]]
    shop.write({"a/meta.yaml": "part-no: [\n", "b/README.md": "---\npart-no: 3\n---\n"})
    with pytest.raises(graphmodel.PartlySyncedError, match=r"meta\.yaml:2.*H034"):
        shop.sync(keep_going=True)
    assert shop.parts("number") == [[2], [3]]
    (shop.root / "parts/a/meta.yaml").unlink()
    assert places(shop.sync().warnings) == ["H029 a/README.md:1"]


def test_a_credential_in_a_data_file_is_told_and_masked(shop):
    shop.write({"a.md": "# A\n", "a.yaml": "part-no: 1\npassword: kq7Zr2pw9x\ntitle: kq7Zr2pw9x\n"})
    assert places(shop.sync(model("parts/*.md", "*.yaml")).warnings) == [
        "H012 a.yaml:2",
        "H012 a.yaml:3",
    ]
    assert "kq7Zr2pw9x" not in str(shop.parts("title"))


def test_test_fails_at_each_breach(shop):
    shop.write(
        {
            "good.yaml": "part-no: 1\n",
            "none.yaml": "number: 2\n",
            "null.json": '{"part-no": null}',
            "text.toml": '\n\npart-no = "two"\n',
            "nested.yaml": "part-no: 3\nsize:\n  depth: 1\n  width: [1, 2]\n",
            "twin.json": '{\n"part-no": 4.0}',
            "twin.md": "---\ntitle: Twin\npart-no: 004\n---\n",
            "twice.yaml": "part-no: 5\npart-no: 6\n",
            "broken.json": '{"part-no": 8,\n]',
        }
    )
    tested = graphmodel.test_model(model(), shop.root)
    assert not tested.passed and not tested.warnings
    assert places(it.diagnostic for it in tested.failures) == [
        "H029 nested.yaml:4",
        "H029 none.yaml:1",
        "H029 null.json:1",
        "H029 text.toml:3",
        "H029 twin.json:2",
        "H029 twin.md:3",
        "H034 broken.json:2",
        "H034 twice.yaml:2:1",
    ]
    silenced = model(warnings={"H029": "ignore", "H034": "ignore"})
    assert graphmodel.test_model(silenced, shop.root).passed


def test_a_duplicate_comes_and_goes_with_the_other_file(shop):
    def told():
        found = places(shop.sync().warnings)
        assert found == places(graphmodel.status(target=shop.target).warnings)
        return found

    both = ["H029 a.yaml:1", "H029 b.yaml:1"]
    shop.write({"a.yaml": "part-no: 1\n"})
    shop.sync(model())
    shop.write({"b.yaml": "part-no: 1\n"})
    assert told() == told() == both
    alone = graphmodel.sync(shop.root / "parts/b.yaml", target=shop.target)
    assert places(alone.warnings) == both
    shop.write({"b.yaml": "part-no: 2\n"})
    assert told() == []
    shop.write({"a.yaml": "part-no: 2\n"})
    assert told() == both
    (shop.root / "parts/b.yaml").unlink()
    assert told() == []


def test_warnings_hold_for_a_verb_without_a_graph(shop):
    def read(**warnings):
        return graphmodel.read(shop.root / "parts/a.yaml", model=model(warnings=warnings))

    shop.write({"a.yaml": "title: A\n"})
    assert places(read().warnings) == ["H029 a.yaml:1"]
    assert not read(H029="ignore").warnings
    with pytest.raises(GraphModelError, match=r"error\[H029\]"):
        read(H029="error")


def test_each_project_has_its_own_warnings(shop, tmp_path):
    files = {"a.yaml": "part-no: 1\npassword: kq7Zr2pw9x\n"}
    quiet, strict = (model(warnings={"H012": level}) for level in ("ignore", "error"))
    shop.write(files)
    assert not shop.sync(quiet, strict=True).warnings
    other = Shop(tmp_path)
    other.root = tmp_path / "other"
    other.write(files)
    with pytest.raises(graphmodel.PartlySyncedError, match=r"error\[H012\]"):
        other.sync(strict)
    assert not graphmodel.test_model(strict, other.root).passed
    status = graphmodel.status(target=shop.target)
    assert [it.span.file for it in (*status.errors, *status.warnings)] == [
        str(other.root / "parts/a.yaml")
    ]
    assert not shop.sync().warnings


@pytest.mark.parametrize(
    ("written", "globs"),
    [
        ("*.py", ["*.py"]),
        ("**/*.{ts,tsx}, docs/* # code", ["**/*.{ts,tsx}", "docs/*"]),
        ("[*.py, *.pyi]", ["*.py", "*.pyi"]),
        ("{src,lib}/*.go", ["{src,lib}/*.go"]),
        ("\n  - *.py\n  - *", ["*.py", "*"]),
    ],
)
def test_a_bare_glob_is_text(shop, written, globs):
    shop.write({"rule.mdc": f"---\npart-no: 1\nbins: {written}\n---\n"})
    assert not shop.sync(model(metadata=FIELDS | {"bins": {"list": True}})).warnings
    assert shop.parts("bins") == [[globs]]


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"metadata": FIELDS | {"a": {"path": "part-no"}}}, "M030.*does not parse"),
        ({"metadata": FIELDS | {"a": {"path": "lower(a)"}}}, "M030.*no function `lower`"),
        ({"data": "../meta.yaml"}, "M005.*own folder"),
        ({"warnings": {"H999": "ignore"}}, "M014.*no warning `H999`"),
        ({"warnings": {"H012": "off"}}, "M005"),
    ],
)
def test_a_wrong_model_is_refused(wrong, said):
    with pytest.raises(GraphModelError, match=said):
        graphmodel.validate_model(model(**wrong))
