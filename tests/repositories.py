"""Real git repositories with notes in them, and what a graph then holds."""

import subprocess

import graphmodel


def git(folder, *arguments):
    command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def note(file, step):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"# Handoff\n\n## Decisions\n\n- Use {step}\n\n## Next Steps\n\n- {step}\n")


def commit(folder, notes=None):
    for path, step in (notes or {}).items():
        note(folder / path, step)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", f"In {folder}")
    return folder


def repository(folder, notes=None, remote=None):
    """With one commit, unless there are no `notes`."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return commit(folder, notes) if notes else folder


def worktree(main, folder, *how):
    git(main, "worktree", "add", "-q", *(how or ("-b", folder.name)), folder)
    return folder


def clone(source, folder, *how):
    git(source, "clone", "-q", *how, source.as_uri(), folder)
    return folder


def steps(graph):
    """Of every stored note, current or not."""
    return graph.values("NextAction", "text")


def projects(graph):
    return sorted({*graph.values("HandoffDocument", "project_id")})


def current(graph, **options):
    return sorted(
        row["text"] for row in graphmodel.query("next", target=graph.target, **options).rows
    )
