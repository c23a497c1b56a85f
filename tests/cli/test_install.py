"""The package works away from the checkout, as a wheel and from a git URL."""

import os
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_install_syncs_from_another_folder(form, tmp_path, example):
    source = tmp_path / "source"
    for name in ("graphmodel", "models", "runtime"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)

    def run(*command, cwd=source, **options):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if form == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel")
        [package] = map(str, source.glob("dist/*.whl"))
    else:
        for step in (["init"], ["add", "."], ["commit", "-m", "release"]):
            run("git", *step)
        package = f"git+{source.as_uri()}"
    # The new environment borrows this one's libraries, so the test needs no network. A path in
    # a .pth file does not bring its own .pth files along, so the checkout stays out of reach.
    venv.create(environment := tmp_path / "environment")
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    python = environment / "bin/python"
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        package,
    )
    shutil.rmtree(source)
    clean = {"cwd": example, "env": {name: os.environ[name] for name in ("HOME", "PATH")}}
    assert run(python, "-c", "import graphmodel; print(graphmodel.__file__)", **clean).startswith(
        str(packages)
    )
    where = "from graphmodel.files.bundled import COMPOSE; print(COMPOSE.read_text(), end='')"
    assert run(python, "-c", where, **clean) == (ROOT / "runtime/compose.yaml").read_text()
    assert (packages / "graphmodel/runtime/cloud.yaml").is_file()
    assert "8 changed" in run(
        environment / "bin/graphmodel", "sync", ".", "--model", "memory", **clean
    )
