from graphmodel.engines.target import Target, resolve
from graphmodel.migrations.settings import had_exclusions, upgraded
from graphmodel.sources import register


def test_a_longer_name_stands_for_that_of_the_folder():
    stored = {
        "repository /a/Shop": {"project": "/a/Shop", "name": "a/Shop"},
        "repository /b/cafe": {"project": "/b/cafe"},
        "exclude": ["drafts"],
    }
    settings = upgraded(stored)
    names = {home: it.names for home, it in register.load(settings).items()}
    assert names == {"/a/Shop": {"shop": "a/Shop"}, "/b/cafe": {}}
    assert settings["exclude"] == ["drafts"] and upgraded(settings) == settings


def test_the_cache_of_the_last_sync_tells_of_exclusions(tmp_path):
    location, cache = resolve(Target(db=tmp_path / "graph.kgl")), tmp_path / "graph.kgl.sync"
    assert not had_exclusions(location)
    cache.write_text(r'[["{\"repository /a\":{}}"]]')
    assert not had_exclusions(location)
    cache.write_text(r'[["{\"exclude\":[\"drafts\"]}"]]')
    assert had_exclusions(location)
