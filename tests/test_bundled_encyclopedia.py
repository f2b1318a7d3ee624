"""The encyclopedia in this repository has reproducible measurements, valid records and a current lock."""

import json
import runpy
import shutil
import tomllib
from pathlib import Path

import pytest
from harness import Project

ROOT = Path(__file__).parent.parent
STUDY_DIRECTORY = ROOT / "book" / "study"
SOURCE_PATHS = (
    "book",
    "claims",
    "concordance.toml",
    "encyclopedia.lock",
    "entries",
    "entries.toml",
    "examples.toml",
    "figures",
    "notes",
)


def read_text_files(directory):
    return {path.name: path.read_text(encoding="utf-8") for path in directory.iterdir()}


@pytest.fixture(scope="module")
def bundled_project(tmp_path_factory):
    """Return a copy of the project, so that no test writes to the checkout."""
    copy = Project(tmp_path_factory.mktemp("own"))
    for name in SOURCE_PATHS:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy.root / name, ignore=shutil.ignore_patterns(".lake", "__pycache__"))
        else:
            shutil.copy(ROOT / name, copy.root / name)
    return copy


@pytest.fixture(scope="module")
def statuses(bundled_project):
    return json.loads(bundled_project.run_command("status", "--format", "json").stdout)


def test_study_script_reproduces_the_committed_results(tmp_path):
    runpy.run_path(str(STUDY_DIRECTORY / "measure.py"))["write_results"](tmp_path)
    assert read_text_files(tmp_path) == read_text_files(STUDY_DIRECTORY / "results")


def test_strict_check_reports_no_problems(bundled_project):
    bundled_project.run_command("check", "--strict")
    assert bundled_project.collect_diagnostics() == []


def test_build_leaves_the_lock_unchanged_and_has_no_broken_links(bundled_project):
    original_lock = bundled_project.read_file("encyclopedia.lock")
    bundled_project.run_command("build", "--strict")
    assert bundled_project.read_file("encyclopedia.lock") == original_lock
    assert not bundled_project.find_broken_links()


def test_every_entry_has_a_computed_example(bundled_project, statuses):
    ids = {
        entry["id"]
        for text in read_text_files(bundled_project.root / "entries").values()
        for entry in tomllib.loads(text)["entry"]
    }
    assert len(ids) >= 30
    states = {row["id"]: {example["state"] for example in row["examples"]} for row in statuses}
    assert all(states[entry_id] & {"checked", "partly-checked"} for entry_id in ids)


def test_every_cited_theorem_is_verified(statuses):
    theorems = {(theorem["name"], theorem["state"]) for row in statuses for theorem in row["theorems"]}
    assert len(theorems) >= 15
    assert {state for _, state in theorems} == {"verified"}


def test_each_proved_ledger_row_names_verified_theorems(bundled_project, statuses):
    verified = {theorem["name"] for row in statuses for theorem in row["theorems"] if theorem["state"] == "verified"}
    rows = [
        line.split("|")
        for line in bundled_project.read_file("book/claims/LEDGER.md").splitlines()
        if "| [proved] |" in line
    ]
    assert rows
    for row in rows:
        assert {"Measures." + name.strip(" `") for name in row[4].split(",")} <= verified, row[1]
