"""Key metadata and the section registry: a new key or section needs only its declaration."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest
from harness import Project, format_entry_toml
from msgspec import Meta

from encyclopedia.diagnostics import SourceLocation
from encyclopedia.model.keys import TomlTable, declare_key
from encyclopedia.model.sections import SECTIONS, SectionId
from encyclopedia.read.project.validation import validate_table

REPOSITORY_ROOT = Path(__file__).parent.parent
NEW_KEYS = """
    pitfalls: Annotated[Strings, declare_key("markup", "Common mistakes.", section=SectionId.PITFALLS)] = ()
    origin: Annotated[str, declare_key("markup", section=SectionId.ETYMOLOGY)] = ""
    variant: Annotated[str, declare_key("tex", section=SectionId.EQUATION)] = ""
    proof: Annotated[str, declare_key("citation", section=SectionId.FIRST_STATED)] = ""
    aside: Annotated[
        str, declare_key("markup", section=SectionId.CONDITIONS, is_reviewed=False, is_searchable=False)
    ] = ""
"""
NEW_SECTION_IDS = """
    PITFALLS = "pitfalls"
    ETYMOLOGY = "etymology"
"""
NEW_SECTIONS = """
    SectionId.PITFALLS: Section("Common pitfalls"),
    SectionId.ETYMOLOGY: Section("Word origin", "infobox"),
"""
ENTRY_TOML = '[repos]\nlab = "lab"\n\n' + format_entry_toml(
    "gain",
    'pitfalls = ["Ignoring *prevalence*. %%secretword%%", "Rounding early."]',
    'origin = "From Oldfrench."',
    "variant = 'y^2'",
    'proof = "lab/runs.md:1"',
    'aside = "An unindexedword."',
)


@pytest.fixture(scope="module")
def extended_package(tmp_path_factory):
    """Return a copy of the package in which only model/entry.py and model/sections.py are edited."""
    package = Project(tmp_path_factory.mktemp("extended"))
    for directory in ("encyclopedia", "templates"):
        shutil.copytree(REPOSITORY_ROOT / directory, package.root / directory)
    entry_module, sections_module = "encyclopedia/model/entry.py", "encyclopedia/model/sections.py"
    package.write_file(entry_module, package.read_file(entry_module) + NEW_KEYS)
    package.replace_in_file(sections_module, "\n    STATUS =", f"{NEW_SECTION_IDS}    STATUS =")
    # The new body section comes first, so a template that finds sections by index would fail.
    package.replace_in_file(sections_module, "\n    SectionId.EQUATION:", f"{NEW_SECTIONS}    SectionId.EQUATION:")
    return package.root


@pytest.fixture
def run_extended(extended_package, project):
    """Write a project that uses the new keys, and return a function that runs the extended package on it."""
    project.write_file("entries.toml", ENTRY_TOML)
    project.write_file("lab/runs.md", "A result.\n")

    def run_command(*arguments):
        process = subprocess.run(
            [sys.executable, "-m", "encyclopedia", *arguments],
            cwd=project.root,
            env=os.environ | {"PYTHONPATH": str(extended_package)},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run_command


def test_declared_keys_are_displayed_in_every_format(project, run_extended):
    run_extended("build")
    page = project.read_page("gain")
    assert page.sections["Common pitfalls"] == "Ignoring prevalence. Rounding early."
    assert "Word origin From Oldfrench." in page.text
    assert "lab/runs.md:1" in page.sections["First stated"]
    assert page.sections["Conditions"] == "An unindexedword."
    assert project.find_output_files_containing("secretword") == []

    markdown = project.read_file("site/gain.md")
    assert "## Common pitfalls\n\n- Ignoring *prevalence*." in markdown
    assert "- **Word origin.** From Oldfrench." in markdown

    (entry,) = json.loads(project.read_file("site/entries.json"))
    assert entry["etymology"] == "From Oldfrench."
    assert len(entry["sections"]["Common pitfalls"]) == 2
    assert entry["sections"]["Equation"][0]["tex"] == "y^2"

    search_files = [data for path, data in project.read_output_files().items() if path.startswith("special/search/")]
    search_index = b"".join(search_files).lower()
    assert b"prevalence" in search_index
    assert b"oldfrench" in search_index
    assert b"unindexedword" not in search_index

    assert "Common mistakes." in run_extended("schema")


def test_review_covers_declared_keys_according_to_their_metadata(project, run_extended):
    def get_review_state():
        (status,) = json.loads(run_extended("status", "gain", "--format", "json"))
        return status["review"]

    run_extended("build")
    run_extended("review", "gain", "--by", "Reviewer")
    project.replace_in_file("entries.toml", "unindexedword", "unreviewed edit")
    project.replace_in_file("entries.toml", "secretword", "another comment")
    assert get_review_state() == "current"
    project.replace_in_file("entries.toml", "Rounding early", "Rounding late")
    assert get_review_state() == "changed"


@pytest.mark.parametrize("annotation", [str, Annotated[str, Meta(description="A description alone.")]])
def test_key_without_metadata_is_an_error(annotation):
    class Table(TomlTable, frozen=True):
        summary: annotation = ""

    with pytest.raises(TypeError, match=r"Table\.summary needs .*declare_key"):
        validate_table({}, Table, SourceLocation(), [])


@pytest.mark.parametrize(("key_format", "section"), [("plain", SectionId.CONDITIONS), ("tex", SectionId.PRIOR_ART)])
def test_key_that_its_section_cannot_display_is_an_error(key_format, section):
    with pytest.raises(ValueError, match=f'section "{section}" cannot display a "{key_format}" key'):
        declare_key(key_format, section=section)


def test_every_section_id_is_registered():
    assert set(SECTIONS) == set(SectionId)


def test_template_override_can_find_sections_by_index_and_heading(project):
    entry_toml = format_entry_toml("gain", 'known_as = "Lift."', 'lean = ["absent:Gain.lean"]')
    settings_toml = '[checks]\nmissing-repo = "warning"\n[repos]\nabsent = "absent"\n\n'
    project.write_file("entries.toml", settings_toml + entry_toml)
    project.write_file(
        "templates/markdown/entry.md",
        '{{ page.sections[:6]|map(attribute="title")|join(", ") }}; '
        '{{ page.infobox.absences["Machine checked"] }}; {{ page.infobox.prior_art|prose }}',
    )
    project.run_command("build")
    assert project.read_file("site/gain.md").strip() == (
        "Equation, Conditions, Ledger, First stated, Measurements, Failures and corrections; not available; Lift."
    )
