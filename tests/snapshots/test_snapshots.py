"""Whole pages, built from `project/`, match the files in `expected/`.

After an intended change to the pages, run `pytest tests/snapshots --update-snapshots` and review the diff.
"""

import re
from pathlib import Path

import pytest
from harness import Project

PROJECT_DIRECTORY = Path(__file__).parent / "project"
EXPECTED_DIRECTORY = Path(__file__).parent / "expected"
OUTPUT_PATHS = ["sorting.html", "sorting.md", "fieldwork.html", "special/ledger.html"]

# Pages show commit ids and dates. The root conftest.py fixes the author and the git configuration.
FIXED_ENVIRONMENT = {
    "GIT_AUTHOR_DATE": "2020-03-01T12:00:00Z",
    "GIT_COMMITTER_DATE": "2020-03-01T12:00:00Z",
    "GIT_DEFAULT_HASH": "sha1",
    "SOURCE_DATE_EPOCH": "1583064000",
}
# The browser tests cover the theme's scripts and stylesheets.
THEME_ASSET_TAG = re.compile(r'<(script|style)\b.*?</\1>\n?|<link rel="stylesheet"[^>]*>\n?', re.DOTALL)


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("snapshots") / "my project")
    for file in filter(Path.is_file, PROJECT_DIRECTORY.rglob("[!.]*")):
        project.write_file(file.relative_to(PROJECT_DIRECTORY), file.read_bytes())
    project.write_file(".gitignore", "site\n.encyclopedia\nlab\n")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in FIXED_ENVIRONMENT.items():
            patch.setenv(name, value)
        project.commit_all("lab")
        project.run_command("build")
        project.run_command("review", "sorting", "--by", "Test")
        project.commit_all()
        project.run_command("build")
    return project


@pytest.mark.parametrize("output_path", OUTPUT_PATHS)
def test_page_matches_snapshot(built_project, request, output_path):
    actual = THEME_ASSET_TAG.sub("", built_project.read_file(f"site/{output_path}"))
    snapshot_file = EXPECTED_DIRECTORY / output_path
    if request.config.getoption("--update-snapshots"):
        snapshot_file.parent.mkdir(parents=True, exist_ok=True)
        snapshot_file.write_bytes(actual.encode())
    expected = snapshot_file.read_bytes().decode()
    assert actual == expected, "if the change is intended, run: pytest tests/snapshots --update-snapshots"
