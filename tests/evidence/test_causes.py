"""`status`, `check` and `review` name each cause once, and `pin --at` takes a date."""

import json

import pytest
from harness import format_entry_toml


@pytest.fixture
def shared_citation_project(lab_project):
    entries = "".join(format_entry_toml(name, 'evidence = "lab/log.md:2"') for name in "abc")
    lab_project.write_file("entries.toml", '[repos]\nlab = "lab"\n' + entries)
    return lab_project


def test_one_changed_line_is_one_item_with_every_position(shared_citation_project):
    project = shared_citation_project
    project.run_command("build")
    project.write_log(project.initial_log.replace("0.43", "0.44"))
    status = project.run_command("status").stdout
    assert status.count("lab/log.md:2 changed") == 1
    assert "at entries.toml:7, entries.toml:13, entries.toml:19\n    pages: a, b, c" in status
    check = project.run_command("check").stdout
    assert check.count("citation-changed") == 1 and "also at entries.toml:13:13, entries.toml:19:13" in check
    assert "3 warnings" in check and len(project.collect_diagnostics()) == 3
    assert project.run_command("check", "--format", "github").stdout.count("::warning") == 3


def test_absent_repository_is_named_for_citations_and_selectors(project):
    settings = '[checks]\nmissing-repo = "warning"\n[repos]\nlab = "absent"\n'
    entries = format_entry_toml("a", 'evidence = "lab/log.md:2"') + format_entry_toml("b", 'lean = "lab:A.lean"')
    project.write_file("entries.toml", settings + entries + format_entry_toml("c"))
    expected = "The repository lab is not available.\n    at entries.toml:4\n    pages: a, b\n"
    assert expected in project.run_command("status").stdout
    assert "repository lab" in json.dumps(project.get_page_status("b")["reasons"])
    error = project.run_command("review", "a", "b", "c", "--by", "A", expected_exit_code=1).stderr
    assert error.count("The repository lab is not available") == 2 and '"c"' not in error


def test_status_and_review_name_every_page_with_errors(project):
    entries = (format_entry_toml(name, 'related = "nowhere"') for name in "ab")
    project.write_file("entries.toml", "".join(entries) + format_entry_toml("c"))
    status = project.run_command("status", expected_exit_code=1).stdout
    assert status.count('"nowhere"') == 1 and "at entries.toml:5, entries.toml:11\n    pages: a, b" in status
    error = project.run_command("review", "a", "b", "c", "--by", "A", expected_exit_code=1).stderr
    assert '"a" has errors: entries.toml:5' in error and '"b" has errors: entries.toml:11' in error
    assert not (project.root / "reviews.toml").exists()


@pytest.fixture
def dated_project(project, monkeypatch):
    """Return a project that cites `lab`, whose `commits` are dated in a time zone far from UTC."""
    project.commits = []
    for time in ("2024-03-01T09:00:00-11:00", "2024-03-01T23:30:00-11:00", "2024-03-05T09:00:00-11:00"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", time)
        project.write_file("lab/log.md", f"{time}\n")
        project.commits.append(project.commit_all("lab"))
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("m", 'evidence = "lab/log.md:1"'))
    return project


@pytest.mark.parametrize(
    ("argument", "expected_index"),
    [("2024-03-01", 1), ("lab=2024-03-04", 1), ("2024-03-05", 2), ("2024-03-01T12:00", 0), ("2024-03-02T01:00Z", 0)],
)
def test_pin_at_a_date_uses_the_last_commit_by_then(dated_project, argument, expected_index):
    commit = dated_project.commits[expected_index]
    assert f"lab: used commit {commit[:7]} of 2024-03-0" in dated_project.run_command("pin", "--at", argument).stdout
    assert commit in dated_project.read_file("encyclopedia.lock")


def test_tag_takes_precedence_over_a_date(dated_project):
    dated_project.run_git("tag", "2024-03-05", dated_project.commits[0], repo="lab")
    dated_project.run_command("pin", "--at", "2024-03-05")
    assert dated_project.commits[0] in dated_project.read_file("encyclopedia.lock")


@pytest.mark.parametrize(
    ("argument", "expected"), [("2024-02-29", "commit on or before 2024-02-29"), ("2024-02-30", "not a valid date")]
)
def test_unusable_date_is_refused(dated_project, argument, expected):
    assert expected in dated_project.run_command("pin", "--at", argument, expected_exit_code=1).stderr
    assert not (dated_project.root / "encyclopedia.lock").exists()


def test_diff_of_long_rows_shows_only_the_words_around_each_change(lab_project):
    rows = [f"| {key} | {'filler ' * 40}{value} |" for key, value in (("A", "0.1"), ("B", "0.2"), ("C", "0.3"))]
    lab_project.write_log("\n".join(rows) + "\n")
    lab_project.cite_and_build("log.md")
    lab_project.replace_in_file("lab/log.md", "0.2", "0.25")
    lines = lab_project.run_command("status", "m").stdout.splitlines()
    assert [line for line in lines if line.startswith("  +")] == [f"  +… {'filler ' * 8}0.25 |"]
    assert max(map(len, lines)) < 170
