"""Which changes trigger a rebuild."""

import pytest
from watchfiles import Change

from encyclopedia.commands.serve.watcher import WatchSet, watch_changes
from encyclopedia.commands.workspace import Workspace


@pytest.fixture
def watch_set(project):
    project.write_file("entries.toml", "")
    return WatchSet(Workspace(project.root, project.root), (project.root,), (project.root / ".git",))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".gitignore", True),
        ("notes/a/.gitignore", True),
        (".git/info/exclude", True),
        (".git/index", True),
        (".git/index.lock", False),
        (".encyclopedia/.gitignore", False),
        ("site/.gitignore", False),
    ],
)
def test_ignore_rules_trigger_a_rebuild(project, watch_set, path, expected):
    assert watch_set.is_relevant_change(Change.modified, project.root / path) == expected


def test_gitignore_above_the_project_triggers_a_rebuild(project, watch_set):
    rebuilds = watch_changes(lambda: watch_set, lambda: pytest.fail("the watcher became idle without a rebuild"))
    next(rebuilds)
    project.write_file("../.gitignore", "diary.md")
    assert next(rebuilds) == []
    rebuilds.close()
