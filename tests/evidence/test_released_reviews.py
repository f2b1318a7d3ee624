"""Reviews that release 8cd80e6 stored stay current, and become invalid when their theorems change afterwards.

released_reviews/history.fast-export is a git history of two commits. The second contains the lock and the reviews that
the release wrote, with an edit to Edited.lean that was uncommitted during the review. Never regenerate it.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import Project, require_dependency

HISTORY_FILE = Path(__file__).parent / "released_reviews/history.fast-export"
DIVISION_PATH = "lean/Measures/Division.lean"


@pytest.fixture
def released_project(project):
    project.run_git("init", "--quiet", "--initial-branch=main")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=HISTORY_FILE.read_bytes(), check=True)
    project.run_git("reset", "--quiet", "--hard")
    return project


def get_review_states(project):
    """Return, by id, each page's review state and whether it has a caveat."""
    rows = json.loads(project.run_command("status", "--format", "json", expected_exit_code=None).stdout)
    return {row["id"]: (row["review"], any(reason["state"] == "dated" for reason in row["reasons"])) for row in rows}


def test_upgrade_invalidates_no_review_and_rewrites_no_file(released_project):
    confirmed = dict.fromkeys(("division", "unproved", "proved", "okapi"), ("current", False))
    assert get_review_states(released_project) == confirmed | {"edited": ("current", True)}
    released_project.run_command("build")
    assert released_project.run_git("status", "--porcelain") == ""
    assert "The review is current." in released_project.read_page("division").text
    assert "The review is current" not in released_project.read_page("edited").text
    assert "not known whether these changed before or after the review" in released_project.read_page("edited").text


@pytest.mark.parametrize("history", ["none", "shallow"])
def test_without_history_the_review_is_current_with_a_caveat(released_project, tmp_path, history):
    released_project.run_git("clone", "--quiet", "--depth=1", released_project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    if history == "none":
        (clone.root / ".git").rename(tmp_path / "removed")
    unconfirmed = dict.fromkeys(("division", "unproved", "edited"), ("current", True))
    assert get_review_states(clone) == unconfirmed | dict.fromkeys(("proved", "okapi"), ("current", False))
    clone.run_command("review", "division", "--by", "Reviewer")
    assert get_review_states(clone)["division"] == ("current", False)


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(
    ("page_id", "file", "old", "new", "expected"),
    [
        ("division", DIVISION_PATH, "d : Rat}", "d : Int}", "suspect"),
        ("division", DIVISION_PATH, "d : Rat}", "d : Rat} (h : False)\ninclude h", "suspect"),
        ("division", DIVISION_PATH, "c d : Rat}", "c : Rat} {d : Int}", "current"),
        ("edited", "Edited.lean", "b = 0", "b < 0", "suspect"),
        ("unproved", "lean/Measures/Base.lean", "theorem", "-- A comment.\ntheorem", "current"),
        ("okapi", "chapters/ch1.md", "| 1 |", "| 0 | New. | lab/log.md:2 |\n| 1 |", "current"),
        ("okapi", "chapters/ch1.md", "Another result", "A different result", "suspect"),
    ],
)
def test_later_edit_invalidates_only_the_reviews_that_cover_it(
    released_project, is_committed, page_id, file, old, new, expected
):
    released_project.run_command("build")
    released_project.replace_in_file(file, old, new)
    if is_committed:
        released_project.commit_all()
    assert released_project.get_page_status(page_id)["review"] == expected


def test_status_shows_the_context_that_was_reviewed(released_project):
    released_project.replace_in_file(DIVISION_PATH, "d : Rat}", "d : Int}")
    output = released_project.run_command("status", "division", expected_exit_code=None).stdout
    assert "-variable {a b c : Rat}" in output and "+variable {a b c : Int}" in output


def test_change_of_completeness_invalidates_the_review(released_project):
    require_dependency(shutil.which("lean"), "`lean` is not on PATH")
    released_project.write_file(
        "lean/Measures/Base.lean", "theorem gap : 1 = 1 := rfl\ntheorem base : 2 = 2 := sorry\n"
    )
    released_project.run_command("verify", expected_exit_code=1)
    released_project.commit_all()
    states = get_review_states(released_project)
    assert [states[page_id][0] for page_id in ("proved", "unproved", "division")] == ["suspect", "suspect", "current"]


def test_context_is_read_from_a_separate_repository(released_project, tmp_path):
    project = Project(tmp_path / "separate")
    for file in ("entries.toml", "encyclopedia.lock", "reviews.toml"):
        project.write_file(file, released_project.read_file(file).replace('path = "."', 'path = "../my project"'))
    project.commit_all()
    states = get_review_states(project)
    assert (states["division"], states["edited"]) == (("current", False), ("current", True))
    released_project.replace_in_file(DIVISION_PATH, "d : Rat}", "d : Int}")
    released_project.commit_all()
    assert project.get_page_status("division")["review"] == "suspect"
