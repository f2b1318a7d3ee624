"""The lock and the reviews of format version 1 keep their meaning, and merge in git.

format1/ has a field and a record of each kind. Its lock and reviews represent users' files: never regenerate them.
If a test here fails, the change would invalidate every user's reviews or pins.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import pytest
from harness import format_entry_toml

from encyclopedia.check.reviews.canonical import canonicalize_value
from encyclopedia.model.entry import Measurement
from encyclopedia.model.keys import declare_key

FORMAT1_DIRECTORY = Path(__file__).parent / "format1"
STATE_FILES = ("encyclopedia.lock", "reviews.toml")


@pytest.fixture
def format1_project(project):
    shutil.copytree(FORMAT1_DIRECTORY, project.root, dirs_exist_ok=True)
    return project


def test_version_1_loads_with_every_state_ok_and_current(format1_project):
    rows = json.loads(format1_project.run_command("status", "--format", "json").stdout)
    assert [(row["state"], row["review"]) for row in rows] == [("ok", "current")] * 5
    assert {item["state"] for row in rows for item in row["citations"]} == {"ok"}
    assert [item["state"] for row in rows for item in row["theorems"]] == ["verified"]
    format1_project.run_command("build")
    assert all(
        format1_project.read_file(file) == (FORMAT1_DIRECTORY / file).read_bytes().decode() for file in STATE_FILES
    )


def test_version_1_is_rewritten_byte_for_byte(format1_project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767225600")
    format1_project.replace_in_file("reviews.toml", 'by = "Reviewer"', 'by = "Other"')
    format1_project.replace_in_file("encyclopedia.lock", "version = 1", 'version = 1\npins.x."lab/x" = { hash = "0" }')
    format1_project.run_command("build")
    format1_project.run_command("review", "gain", "--by", "Reviewer")
    assert format1_project.read_file("encyclopedia.lock") == (FORMAT1_DIRECTORY / "encyclopedia.lock").read_text(
        encoding="utf-8"
    )
    expected = (FORMAT1_DIRECTORY / "reviews.toml").read_text(encoding="utf-8")
    assert format1_project.read_file("reviews.toml") == re.sub(r"commits = \{.*?\}, ", "", expected, count=1)


def test_key_added_by_a_later_release_changes_no_hash():
    class ExtendedMeasurement(Measurement, frozen=True):
        unit: Annotated[str, declare_key("plain")] = ""
        runs: Annotated[tuple[str, ...], declare_key("citation")] = ()

    assert canonicalize_value("table", ExtendedMeasurement("c", "s"), ()) == canonicalize_value(
        "table", Measurement("c", "s"), ()
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "expected_state"),
    [
        (
            "lab/runs.json",
            '{"runs": [{"lift": 2.50}, {"lift": 3}], "seed": 1}',
            '{"seed":1,\n"runs":[{"lift":2.50},{"lift":3}]}',
            "current",
        ),
        ("entries.toml", "Counts are whole.", "Counts are %% check this %% whole.", "current"),
        ("entries.toml", '"lab/log.txt:3"', '"`lab/log.txt:3`"', "current"),
        ("notes/guide.md", "is\nwrapped", "is wrapped", "current"),
        ("notes/guide.md", "given = {", "\n  given  =  {", "current"),
        ("lab/runs.json", "2.50", "2.51", "suspect"),
        ("notes/guide.md", "    print", "print", "suspect"),
        ("notes/dot.svg", 'r="1"', 'r="2"', "suspect"),
        ("entries.toml", r"\frac{#1}{#2}", r"\frac{#2}{#1}", "suspect"),
        ("entries.toml", "lab/plots", "lab/chapters", "changed"),
    ],
)
def test_only_meaningful_edits_invalidate_a_stored_review(format1_project, file, old, new, expected_state):
    format1_project.replace_in_file(file, old, new)
    assert format1_project.get_page_status("lift")["review"] == expected_state


def test_review_covers_article_description_and_embedded_citations(lab_project):
    lab_project.write_file("notes/a.md", "---\ndescription: Safe.\n---\n![[b]]")
    lab_project.write_file("notes/b.md", "`lab/log.md:2`")
    lab_project.cite_and_build()
    lab_project.run_command("review", "a", "--by", "X")
    lab_project.write_log(lab_project.initial_log.replace("0.43", "0.5"))
    assert lab_project.get_page_status("a")["review"] == "suspect"
    lab_project.replace_in_file("notes/a.md", "Safe", "Unsafe")
    assert lab_project.get_page_status("a")["review"] == "changed"


def test_updating_a_reference_in_a_sources_table_keeps_the_review(lab_project):
    lab_project.write_file(
        "chapters/ch1.md", "## Sources\n\n| Section | Claim | Source |\n|---|---|---|\n| 1 | m | lab/log.md:2 |\n"
    )
    lab_project.write_file(
        "entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("m", 'book_records = ["log.md"]')
    )
    lab_project.run_command("review", "m", "--by", "X")
    lab_project.write_log("new\n" + lab_project.initial_log)
    lab_project.replace_in_file("chapters/ch1.md", ":2", ":3")
    assert lab_project.get_page_status("m")["review"] == "current"


@pytest.mark.parametrize(("old", "new"), [('"2,4-5"', '"2,5-4"'), ('"2,4-5"', '"2,"'), ('commit = "', 'commit = "-')])
def test_corrupt_pin_is_rejected(format1_project, old, new):
    format1_project.replace_in_file("encyclopedia.lock", old, new)
    assert "is damaged" in format1_project.run_command("build", expected_exit_code=1).stderr


@pytest.mark.parametrize(("base_entry_ids", "branch_entry_ids"), [("bc", "ad"), ("abcd", "bc"), ("a", "bc")])
def test_branches_merge_cleanly_or_by_keeping_both_sides(lab_project, base_entry_ids, branch_entry_ids):
    lab_project.write_file(".gitignore", "lab\nsite\n")
    lab_project.write_file(
        "entries.toml",
        '[repos]\nlab = "lab"\n'
        + "".join(format_entry_toml(entry_id, 'evidence = "lab/log.md:2"') for entry_id in "abcd"),
    )
    lab_project.run_command("review", *base_entry_ids, "--by", "X")
    lab_project.commit_all()
    for entry_id in branch_entry_ids:
        lab_project.run_git("checkout", "--quiet", "-b", entry_id, "main")
        lab_project.run_command("review", entry_id, "--by", "Y")
        lab_project.commit_all()
    merge = subprocess.run(
        ["git", "merge", "--no-edit", branch_entry_ids[0]], cwd=lab_project.root, capture_output=True
    )
    assert bool(merge.returncode) == (base_entry_ids == "a")
    for file in STATE_FILES:
        lab_project.write_file(file, re.sub(r"(?m)^[<=>]{7}.*\n", "", lab_project.read_file(file)))
    lab_project.write_log("new\n" + lab_project.initial_log)
    for entry_id in {*base_entry_ids, *branch_entry_ids}:
        assert (
            lab_project.get_page_status(entry_id)["review"],
            lab_project.get_page_status(entry_id)["citations"][0]["state"],
        ) == (
            "current",
            "moved",
        )
