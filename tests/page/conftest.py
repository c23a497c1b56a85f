import pytest

from graphmodel import view
from tests.page.browser import running


@pytest.fixture(scope="package")
def chromium(program, tmp_path_factory):
    path = program("chromium", "chromium-browser", "google-chrome")
    with running(path, tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """Afterwards, checks that the page ran cleanly and fetched nothing."""
    yield chromium
    assert chromium.faults == []
    assert len(chromium.seen("Network.requestWillBeSent")) == 1
    assert "[object" not in chromium.value("document.body.innerText")


@pytest.fixture(scope="module")
def file(target, tmp_path_factory):
    """The page of the module's own `target`."""
    return view(out=tmp_path_factory.mktemp("page") / "graph.html", target=target).path


@pytest.fixture
def page(browser, embedded, tmp_path):
    """Syncs, writes the page and opens it."""

    def open(*roots, model="memory", address=""):
        embedded.sync(roots, model=model)
        browser.open(view(out=tmp_path / "graph.html", target=embedded.target).path, address)
        return browser

    return open
