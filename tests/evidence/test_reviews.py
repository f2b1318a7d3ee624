"""A review becomes invalid if and only if the content that it covers changes."""

import json
import shutil

import pytest
from harness import format_entry_toml

LEDGER = "| ID | Claim | Class |\n|---|---|---|\n| A | m holds. | `[proved]` |\n| B | Other. | `[proved]` |\n"
CHAPTER = "# One\n\nAbout m.\n\n$$m = 1 \\tag{1.1}$$\n"
ENTRIES = """[repos]
lab = "lab"
[book]
repo = "lab"
ledger = "lab/LEDGER.md"
[[entry]]
id = "m"
title = "m"
definition = "First words, then `lab/log.md:2`."
conditions = ["One."]
ledger = ["A"]
equations = ["1.1"]
lean = "lab:A.lean"
article = "long.md"
"""


@pytest.fixture
def reviewed_project(lab_project):
    lab_project.write_file("lab/LEDGER.md", LEDGER)
    lab_project.write_file("lab/chapters/ch1.md", CHAPTER)
    lab_project.write_file("lab/A.lean", "theorem t : 1 = 1 := rfl\n")
    lab_project.write_file("notes/long.md", "Long text. ![[part]]\n")
    lab_project.write_file("notes/part.md", "Embedded.\n")
    lab_project.write_file("entries.toml", ENTRIES)
    lab_project.write_file(".gitignore", "lab\nsite\n")
    lab_project.commit_all("lab")
    lab_project.run_command("review", "m", "--by", "A Name")
    return lab_project


@pytest.mark.parametrize(
    ("file", "old", "new", "expected_state"),
    [
        (
            "entries.toml",
            '"First words, then `lab/log.md:2`."',
            "'''\nFirst  words,\r\nthen `lab\\log.md:2-2`.\n'''",
            "current",
        ),
        ("entries.toml", '["One."]', '"One."\ntags = ["t"]\nrelated = ["part"]\nkind = "Concept"', "current"),
        ("lab/LEDGER.md", "| A |", "| Z | z | `[void]` |\n\n|   A   |", "current"),
        ("lab/LEDGER.md", "Other.", "Another.", "current"),
        ("lab/log.md", "title", "title\nmore", "current"),
        ("lab/chapters/ch1.md", "About m.", "More.\n\nAbout m, again.", "current"),
        ("lab/A.lean", ":= rfl", ":= by decide", "current"),
        ("notes/long.md", "Long", "%% to do %%\nLong", "current"),
        ("entries.toml", "One.", "Two.", "changed"),
        ("entries.toml", "log.md:2", "log.md:3", "changed"),
        ("notes/long.md", "Long", "Short", "changed"),
        ("lab/log.md", "0.43", "0.44", "suspect"),
        ("lab/LEDGER.md", "`[proved]`", "`[refuted]`", "suspect"),
        ("lab/LEDGER.md", "| B |", "| A/B |", "current"),
        ("lab/LEDGER.md", "| B | Other.", "| A/B | m fails.", "suspect"),
        ("lab/chapters/ch1.md", "m = 1", "m = 2", "suspect"),
        ("lab/A.lean", "1 = 1", "2 = 2", "suspect"),
        ("lab/A.lean", "rfl", "sorry", "suspect"),
        ("notes/part.md", "Embedded", "Altered", "suspect"),
    ],
)
def test_only_edits_to_covered_content_invalidate_a_review(reviewed_project, file, old, new, expected_state):
    reviewed_project.replace_in_file(file, old, new)
    assert reviewed_project.get_page_status("m")["review"] == expected_state
    assert (f"review-{expected_state}" in reviewed_project.collect_diagnostic_codes()) == (expected_state != "current")
    assert ("has changed since" in reviewed_project.build_and_read_page("m").text) == (expected_state != "current")


def test_accepting_changed_text_does_not_renew_the_review(reviewed_project):
    reviewed_project.write_log("new\n" + reviewed_project.initial_log.replace("0.43", "0.44"))
    reviewed_project.run_command("pin", "--accept", "m")
    assert reviewed_project.get_page_status("m")["review"] == "suspect"


def test_reviews_file_has_no_source_text_and_is_stable(reviewed_project):
    original_reviews = reviewed_project.read_file("reviews.toml")
    reviewed_project.commit_all("lab")
    reviewed_project.run_command("review", "m", "--by", "A Name")
    assert (
        reviewed_project.read_file("reviews.toml") == original_reviews
        and "okapi" not in original_reviews
        and "holds" not in original_reviews
    )


def test_reviewed_key_is_untracked_and_articles_are_reviewed_by_path(project):
    project.write_file("entries.toml", format_entry_toml("a", "reviewed = 2026-01-02") + format_entry_toml("b"))
    project.write_file("notes/d/n.md", "Text.")
    project.run_command("review", "notes/d/n.md", "--by", "X")
    assert [project.get_page_status(page_id)["review"] for page_id in ("a", "b", "d/n")] == [
        "dated",
        "unreviewed",
        "current",
    ]


def test_errors_block_the_review_of_only_their_page(project):
    project.write_file("entries.toml", format_entry_toml("a", 'related = ["nobody"]') + format_entry_toml("b"))
    assert "entries.toml:5" in project.run_command("review", "a", "b", "--by", "X", expected_exit_code=1).stderr
    project.run_command("review", "b", "--by", " ", expected_exit_code=1)
    assert not (project.root / "reviews.toml").exists()
    project.run_command("review", "b", "--by", "X")


@pytest.mark.parametrize("checkout", ["this machine", "a clone"])
def test_status_shows_the_diff_since_the_review(reviewed_project, checkout):
    if checkout == "a clone":
        reviewed_project.commit_all()
        shutil.rmtree(reviewed_project.root / ".encyclopedia")
    reviewed_project.replace_in_file("entries.toml", "One.", "Two.")
    reviewed_project.replace_in_file("lab/LEDGER.md", "m holds", "m fails")
    reviewed_project.write_log(reviewed_project.initial_log.replace("0.43", "0.44"))
    lines = [line.strip() for line in reviewed_project.run_command("status", "m").stdout.split("\n")]
    for expected in ("-- One.", "+- Two.", "-A | m holds. | `[proved]`", "-alpha okapi 0.43", "+alpha okapi 0.44"):
        assert lines.count(expected) == 1
    reviewed_project.run_command("build")
    assert (
        "log.md:2 changed" in reviewed_project.read_page("special/status").text
        and reviewed_project.find_output_files_containing("okapi") == []
    )


def test_status_sorts_by_severity_with_counts_remedies_and_filters(reviewed_project):
    reviewed_project.write_file(
        "entries/more.toml", format_entry_toml("a", 'tags = "t"') + format_entry_toml("z", 'evidence = "lab/log.md:5"')
    )
    reviewed_project.run_command("build")
    reviewed_project.write_log(reviewed_project.initial_log.replace("gamma\n", ""))
    text = reviewed_project.run_command("status").stdout
    assert text.index("page: z") < text.index("  m: ") < text.index("  a\n")
    assert "3 pages: 1 gone, 1 unverified, 1 unreviewed." in text and "encyclopedia verify" in text

    def list_page_ids(*filters):
        return [
            row["id"] for row in json.loads(reviewed_project.run_command("status", "--format", "json", *filters).stdout)
        ]

    assert (list_page_ids("--only", "gone"), list_page_ids("--tag", "T"), list_page_ids("--kind", "article")) == (
        ["z"],
        ["a"],
        ["part"],
    )
    reviewed_project.run_command("status", "--only", "nonsense", expected_exit_code=2)


def test_since_lists_the_entries_that_a_book_change_affects(reviewed_project):
    reviewed_project.write_file(
        "entries/more.toml",
        format_entry_toml("b", 'ledger = "B"')
        + format_entry_toml("c", 'evidence = "lab/log.md:5"')
        + format_entry_toml("zed"),
    )
    reviewed_project.run_command("build")
    reviewed_project.replace_in_file("lab/LEDGER.md", "Other.", "Another.")
    reviewed_project.replace_in_file("lab/chapters/ch1.md", "About m.", "About m and zed.")
    reviewed_project.write_log("new\n" + reviewed_project.initial_log)
    rows = json.loads(reviewed_project.run_command("status", "--since", "HEAD~1", "--format", "json").stdout)
    assert {row["id"]: row["affected"] for row in rows} == {"b": ["ledger row B"], "zed": ["the chapters that use it"]}


@pytest.mark.parametrize("file", ["encyclopedia.lock", "reviews.toml"])
@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("version = 1", "version = 2", "upgrade"),
        ("version = 1", "<<<<<<< ours\nversion = 1", "merge"),
        ("version = 1", "version = 1\nx = 1", "unknown"),
        ("}", "", "cannot be read"),
        ("version = 1", "", "no format version"),
    ],
)
def test_invalid_state_file_is_never_overwritten(reviewed_project, file, old, new, expected_message):
    reviewed_project.replace_in_file(file, old, new)
    corrupt_text = reviewed_project.read_file(file)
    assert expected_message in reviewed_project.run_command("build", expected_exit_code=1).stderr
    reviewed_project.run_command("review", "m", "--by", "X", expected_exit_code=1)
    reviewed_project.replace_in_file("entries.toml", "[repos]", '[checks]\nbad-stored-file = "off"\n[repos]')
    for command in ("build", "pin"):
        reviewed_project.run_command(command, expected_exit_code=None)
    assert reviewed_project.read_file(file) == corrupt_text


@pytest.mark.parametrize("command", ["review", "status"])
def test_unavailable_records_are_not_reported_as_changed(reviewed_project, command):
    reviewed_project.replace_in_file("entries.toml", "[repos]", '[checks]\nmissing-repo = "warning"\n[repos]')
    shutil.rmtree(reviewed_project.root / "lab")
    if command == "review":
        assert "not available" in reviewed_project.run_command("review", "m", "--by", "X", expected_exit_code=1).stderr
    else:
        assert "cannot be confirmed" in reviewed_project.run_command("status").stdout
        assert "has changed since" not in reviewed_project.build_and_read_page("m").text


def test_unreadable_citation_is_never_ok(lab_project):
    lab_project.write_file(
        "entries.toml",
        '[checks]\nmissing-file = "off"\n[repos]\nlab = "lab"\n' + format_entry_toml("m", 'evidence = "lab/x"'),
    )
    lab_project.run_command("review", "m", "--by", "X")
    assert lab_project.get_page_status("m")["state"] == "unavailable"


@pytest.mark.parametrize(
    ("old", "new"),
    [('title = "lab/field"', 'title = "lab/office"'), ("`a`lab/field`b`", "`a`lab/office`b`")],
)
def test_text_that_resembles_a_citation_is_reviewed_as_text(lab_project, old, new):
    lab_project.write_file(
        "entries.toml",
        '[repos]\nlab = "lab"\n' + format_entry_toml("m", title="lab/field", definition="`a`lab/field`b`"),
    )
    lab_project.run_command("review", "m", "--by", "X")
    lab_project.replace_in_file("entries.toml", old, new)
    assert lab_project.get_page_status("m")["review"] == "changed"
