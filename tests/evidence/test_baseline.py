"""The baseline omits known warnings, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest
from harness import Project, format_entry_toml

from encyclopedia import api
from encyclopedia.model.baseline import normalize_message

BASELINE = "encyclopedia.baseline"
FIXTURE = Path(__file__).with_name("baseline1")


@pytest.fixture
def baselined_project(project):
    project.write_file("entries.toml", format_entry_toml("m", definition="See [[nowhere]]."))
    project.write_file("notes/n.md", "First [[absent]].\n")
    assert "has 2 warnings: 2 added, 0 removed" in project.run_command("baseline").stdout
    return project


def test_known_warnings_are_counted_in_every_command_and_format(baselined_project, tmp_path):
    baselined_project.commit_all()
    for arguments in (
        ["check"],
        ["check", "--format", "json"],
        ["check", "--format", "github"],
        ["publish", "--to", str(tmp_path / "www")],
        ["build"],
    ):
        result = baselined_project.run_command(*arguments, "--strict")
        output = result.stdout + result.stderr
        assert "2 baselined warnings" in output and "dead-link" not in output, arguments
    assert baselined_project.collect_diagnostics() == []
    root = baselined_project.root
    for diagnostics in (api.check(root), api.build(root, strict=True).diagnostics):
        assert (diagnostics, diagnostics.baselined_count) == ((), 2)
    assert len(api.check(root, baseline=False)) == 2
    assert "absent" in baselined_project.run_command("check", "--no-baseline").stdout


def test_baseline_changes_no_page(baselined_project):
    baselined_project.commit_all()
    baselined_project.run_command("build")
    files = baselined_project.read_output_files()
    (baselined_project.root / BASELINE).unlink()
    baselined_project.run_command("build")
    assert baselined_project.read_output_files() == files


def test_moving_text_or_an_entry_changes_nothing(baselined_project):
    text = baselined_project.read_file(BASELINE)
    baselined_project.write_file("notes/n.md", "New.\n\nReworded around [[absent]].\n")
    baselined_project.write_file(
        "entries/moved.toml", format_entry_toml("a") + baselined_project.read_file("entries.toml")
    )
    baselined_project.write_file("entries.toml", "")
    assert baselined_project.collect_diagnostics() == []
    baselined_project.run_command("baseline")
    assert baselined_project.read_file(BASELINE) == text


@pytest.mark.parametrize(
    ("text", "expected_line"),
    [("Also [[absent]].\n\nFirst [[absent]].\n", 1), ("First [[absent]].\n\nAlso [[absent]].\n", 3)],
)
def test_additional_occurrence_is_reported_at_its_own_line(baselined_project, text, expected_line):
    baselined_project.write_file("notes/n.md", text)
    baselined_project.run_command("check", "--strict", expected_exit_code=1)
    assert [item["line"] for item in baselined_project.collect_diagnostics()] == [expected_line]


def test_same_warning_in_another_entry_is_new(baselined_project):
    baselined_project.write_file(
        "entries.toml", format_entry_toml("m") + format_entry_toml("b", definition="[[nowhere]]")
    )
    assert baselined_project.collect_diagnostic_codes() == ["fixed-warning", "dead-link"]


def test_prune_removes_fixed_warnings_and_adds_none(baselined_project):
    baselined_project.write_file("notes/n.md", "Fixed.\n")
    assert "1 warning in the baseline no longer occurs" in baselined_project.run_command("check", "--strict").stdout
    baselined_project.write_file("notes/other.md", "[[missing]]\n")
    assert "0 added, 1 removed" in baselined_project.run_command("baseline", "--prune").stdout
    baselined_project.write_file("notes/n.md", "First [[absent]].\n")
    assert baselined_project.collect_diagnostic_codes() == ["dead-link", "dead-link"]


def test_error_is_never_hidden_and_nothing_is_pruned_while_it_lasts(baselined_project):
    text = baselined_project.read_file(BASELINE)
    baselined_project.replace_in_file("entries.toml", "[[entry]]", '[checks]\ndead-link = "error"\n[[entry]]')
    assert baselined_project.collect_diagnostic_codes() == ["dead-link", "dead-link"]
    assert "2 errors" in baselined_project.run_command("baseline", expected_exit_code=1).stderr
    assert baselined_project.read_file(BASELINE) == text


def test_drift_and_lapsed_reviews_are_never_hidden(lab_project):
    lab_project.cite_and_build("log.md:2")
    lab_project.run_command("review", "m", "--by", "A")
    lab_project.write_log(lab_project.initial_log.replace("0.43", "0.44"))
    assert "2 warnings about drift" in lab_project.run_command("baseline").stderr
    rows = (
        f'entry.m.{item["code"]}.{json.dumps(item["message"])} = ["0"]\n' for item in lab_project.collect_diagnostics()
    )
    lab_project.write_file(BASELINE, "version = 1\n" + "".join(rows))
    assert {"citation-changed", "review-suspect"} <= set(lab_project.collect_diagnostic_codes())


def test_warning_about_an_absent_repository_is_not_fixed(lab_project):
    settings = '[checks]\nmissing-repo = "warning"\nmissing-file = "warning"\n[repos]\nlab = "lab"\n'
    lab_project.write_file("entries.toml", settings + format_entry_toml("m", 'evidence = "lab/absent.md"'))
    lab_project.run_command("baseline")
    (lab_project.root / "lab").rename(lab_project.root / "elsewhere")
    assert "1 added, 0 removed" in lab_project.run_command("baseline").stdout
    assert lab_project.collect_diagnostics() == []


def test_audit_warnings_survive_a_run_without_the_audit(baselined_project):
    baselined_project.write_file("notes/sum.md", "We get 12 + 13 = 26 in total.\n")
    assert "1 added" in baselined_project.run_command("baseline", "--arithmetic").stdout
    assert "0 removed" in baselined_project.run_command("baseline").stdout
    assert baselined_project.collect_diagnostics() == []
    baselined_project.run_command("check", "--strict", "--arithmetic")


def test_branches_that_fix_adjacent_warnings_merge(project):
    project.write_file("entries.toml", "")
    for name in "abc":
        project.write_file(f"notes/{name}.md", "[[absent]]\n")
    project.run_command("baseline")
    base_commit = project.commit_all()
    for name in "ac":
        project.run_git("checkout", "--quiet", "-b", name, base_commit)
        project.write_file(f"notes/{name}.md", "Fixed.\n")
        project.run_command("baseline")
        project.commit_all()
    project.run_git("merge", "--quiet", "--no-edit", "a")
    assert project.collect_diagnostics() == []


@pytest.mark.parametrize(
    ("text", "expected_line", "expected_message"),
    [
        ("version = 1\n\n<<<<<<< HEAD\n", 3, "merge conflict"),
        ("version = 1\n\nfile.a = [\n", 3, "cannot be read"),
        ('version = 1\nfile.a.orphan.x = ["0"]\nfile.a.orphan.y = 2\n', 3, "cannot be read"),
        ("version = 2\n", 1, "format version 2"),
    ],
)
def test_invalid_file_is_a_located_error_and_is_not_overwritten(
    baselined_project, text, expected_line, expected_message
):
    baselined_project.write_file(BASELINE, text)
    (error,) = (item for item in baselined_project.collect_diagnostics() if item["severity"] == "error")
    assert (error["file"], error["line"]) == (BASELINE, expected_line) and expected_message in error["message"]
    assert f"{BASELINE}:{expected_line}" in baselined_project.run_command("baseline", expected_exit_code=1).stderr
    assert baselined_project.read_file(BASELINE) == text


@pytest.mark.parametrize("sources_path", ["project/sources", "elsewhere/deeper"])
def test_version_1_file_still_matches_wherever_the_sources_are(tmp_path, sources_path):
    """If a reworded message fails this test, map the old wording to the new one in `normalize_message`."""
    project = Project(shutil.copytree(FIXTURE / "project", tmp_path / "project"))
    sources = str(shutil.copytree(FIXTURE / "sources", tmp_path / sources_path))
    row_count = project.read_file(BASELINE).count(" = [")
    output = project.run_command("check", "--strict", "--sources", sources).stdout
    assert f"no new problems, {row_count} baselined warnings" in output


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("0.5 is not in lab/a.md:1-49 or lab/Makefile:2,7-9", "0.5 is not in lab/a.md or lab/Makefile"),
        ("lab/b2:9 is outside the file, which has 1,550 lines", "lab/b2 is outside the file, which has N lines"),
        ("a.md is not UTF-8 (line 7)", "a.md is not UTF-8 (line N)"),
        ("it is missing at 4f2a9c1", "it is missing at N"),
        ('no page is named "line 5 of a.md:3"', 'no page is named "line 5 of a.md:3"'),
        ("1/2:30 is 3 + 4 = 8", "1/2:30 is 3 + 4 = 8"),
    ],
)
def test_only_volatile_text_is_normalized(message, expected):
    assert normalize_message(message) == normalize_message(expected) == expected
