"""One run reports every problem, with its location, code and hint."""

import re
from pathlib import Path

import pytest
from harness import format_entry_toml

import encyclopedia
from encyclopedia.diagnostics import Problem
from encyclopedia.diagnostics.codes import CODES
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.read.file_system import SourceReadError

PACKAGE_DIRECTORY = Path(encyclopedia.__file__).parent


def collect_located_codes(project):
    """Return each diagnostic's code, and the text of its line from its column onwards."""
    located_codes = []
    for problem in project.collect_diagnostics():
        line = project.read_file(problem["file"]).split("\n")[problem["line"] - 1]
        located_codes.append((problem["code"], line[problem["column"] - 1 :]))
    return located_codes


@pytest.mark.parametrize(
    ("lines", "code", "expected_prefix", "hint"),
    [
        ("condtions = []", "unknown-key", "condtions", "conditions"),
        ('kind = "concpet"', "bad-value", '"concpet"', "concept"),
        ('strict = "no"', "bad-value", '"no"', "without quotes"),
        ("tags = [{a = 1}]", "bad-value", "{a", ""),
        ('related = ["lift", "é", "lfit"]', "unknown-related", '"lfit"', "lift"),
        ('related = ["", " ", "lfit"]', "unknown-related", '"lfit"', "lift"),
        ('related = "lfit"', "unknown-related", '"lfit"', "lift"),
        ('glossary = "gian"', "unknown-headword", '"gian"', "gain"),
        ('equations = ["2.11"]', "unknown-equation", '"2.11"', "2.1"),
        ('ledger = ["C-11"]', "unknown-ledger-row", '"C-11"', "C-1"),
        ('lean = "txet:A.lean"', "unknown-repo", '"txet', "text"),
        ('theorems = ["x"]', "unknown-theorem", '"x"', "`lean`"),
        ('article = "none.md"', "unknown-article", '"none', ""),
        ('evidence = ["nonsense"]', "bad-citation", "nonsense", "repo/path"),
        ('evidence = ["text/runs/lgo.txt"]', "missing-file", "text/runs", "runs/log.txt"),
        ('evidence = ["text/runs/log.txt:3-2"]', "bad-range", "text/runs", ""),
        ('evidence = ["text/runs/log.txt:1@abcdef1"]', "unknown-commit", "text/runs", "fetch"),
        ('evidence = ["text/../entries.toml:1"]', "outside-path", "text/..", ""),
        ('evidence = ["text/.git/config:1"]', "outside-path", "text/.git", ""),
        (r'known_as = "Ünï \"q\" \\ `text/runs/log.txt:4`"', "bad-range", "text/runs", ""),
        ('known_as = """\nOne\\\n   two\n`lab/a.md:4`"""', "undeclared-citation", "lab/a.md", "[repos]"),
        ("known_as = 'See [[nowhere]].'", "dead-link", "[[nowhere]]", ""),
        (r"equation = 'a + \frob'", "invalid-tex", r"\frob", "[macros]"),
        (r'equation = "\frac{a}{b}"', "eaten-backslash", r"\frac", r"'\frac{a}{b}'"),
        (r'equation = "a + \sum b"', "eaten-backslash", r"\sum", r"'a + \sum b'"),
        (r'''known_as = "It's $a \neq b$"''', "eaten-backslash", r"\neq", r"'''It's $a \neq b$'''"),
        (r'book_terms = "\blift"', "eaten-backslash", r"\blift", r"'\blift'"),
        ('known_as =\u00a0"x"', "bad-toml", "", "non-breaking"),
        ("known_as = “curly”", "bad-toml", "", "straight quotes"),
        ('[[entry.example]]\ntext = "t"\nrelated = []', "unknown-key", "related", "move it up"),
        ('[[entry.measurement]]\nclaim = "c"', "missing-key", "[[entry.measurement]]", ""),
    ],
)
def test_diagnostic_has_location_and_hint(book_project, lines, code, expected_prefix, hint):
    book_project.write_lift_entry(lines)
    assert any(
        actual_code == code and text.startswith(expected_prefix)
        for actual_code, text in collect_located_codes(book_project)
    ), collect_located_codes(book_project)
    assert hint in " ".join(problem["hint"] for problem in book_project.collect_diagnostics())


@pytest.mark.parametrize(
    "text", [r'"one\ntwo"', r'"a \\beta \u00e9 \" b"', r"'\beta'", '"""a \\\n b"""', r'"x" # "\beta"']
)
def test_intended_escape_sequences_are_accepted(project, text):
    project.write_file("entries.toml", format_entry_toml("a", f"known_as = {text}"))
    assert project.collect_diagnostics() == []


@pytest.mark.parametrize(("line_ending", "expects_hint"), [(b"\r", True), (b"\r\n", False)])
def test_range_outside_file_names_lone_carriage_returns(book_project, line_ending, expects_hint):
    book_project.write_file("text/runs/log.txt", line_ending.join([b"a", b"b", b"c"]))
    book_project.write_lift_entry('evidence = ["text/runs/log.txt:4"]')
    (problem,) = [problem for problem in book_project.collect_diagnostics() if problem["code"] == "bad-range"]
    assert ("carriage return" in problem["hint"]) == expects_hint


def test_one_run_reports_all_problems_and_malformed_entry_keeps_its_id(project):
    project.write_file(
        "entries.toml", '[[entry]]\nid = "a"\nkind = 3\n\n' + format_entry_toml("b", 'related = ["a", "c"]', "x = 1")
    )
    assert project.collect_diagnostic_codes() == [
        "missing-key",
        "missing-key",
        "bad-value",
        "unknown-related",
        "unknown-key",
    ]


def test_unparsable_file_blocks_the_build_without_follow_on_errors(project):
    project.write_file("entries.toml", '[checks]\nbad-toml = "off"\n' + format_entry_toml("a", 'related = ["b"]'))
    project.write_file("entries/b.toml", format_entry_toml("b"))
    project.run_command("build")
    project.write_file("entries/b.toml", format_entry_toml("b", "oops"))
    assert project.collect_diagnostic_codes() == []
    project.run_command("build", expected_exit_code=1)
    assert "b.html" in project.read_output_files()


@pytest.mark.parametrize("entry_id", ["a b", "../a", "a/b", ".a", "a.", "Index", "special", "404", "con", "x" * 300])
def test_id_must_be_a_valid_address(project, entry_id):
    project.write_file("entries.toml", format_entry_toml(entry_id))
    assert project.collect_diagnostic_codes() == ["bad-id"]


@pytest.mark.parametrize("entry_ids", [("mAP", "MAP"), ("é", "e\u0301")])
def test_ids_that_differ_only_in_case_or_normalization_are_duplicates(project, entry_ids):
    project.write_file("entries.toml", "".join(map(format_entry_toml, entry_ids)))
    assert project.collect_diagnostic_codes() == ["duplicate-id"]


def test_text_format_shows_the_line_and_underlines_the_span(project):
    project.write_file("entries.toml", format_entry_toml("a", 'related = ["한", "b\\u001b[31m"]'))
    assert project.run_command("check", expected_exit_code=1).stdout.split("\n")[3:6] == [
        'entries.toml:5:17: error[unknown-related]: no page is named "b\ufffd[31m"',
        '  5 | related = ["한", "b\\u001b[31m"]',
        "    |                  ^^^^^^^^^^^^^",
    ]


def test_github_annotations_escape_their_data(project, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root.parent))
    project.write_file("entries.toml", "")
    project.write_file("entries/a,b.toml", format_entry_toml("a", 'related = ["5%\\n ::error::x"]'))
    assert project.run_command("check", "--format", "github", expected_exit_code=1).stdout == (
        "::error file=my project/entries/a%2Cb.toml,line=5,col=12,title=unknown-related"
        '::my project/entries/a,b.toml:5:12: no page is named "5%25%0A ::error::x"\n'
    )


def test_checks_table_sets_severity_and_strict_fails_on_warnings(project):
    project.write_file(
        "entries.toml", '[checks]\nunknown-related = "Warning"\n' + format_entry_toml("a", 'related = ["b"]')
    )
    project.run_command("check")
    project.run_command("check", "--strict", expected_exit_code=1)
    project.run_command("build", "--strict", expected_exit_code=1)
    assert not project.site_directory.exists()
    project.replace_in_file("entries.toml", "unknown-related", "unknown-relatd")
    assert project.collect_diagnostic_codes() == ["unknown-key", "unknown-related"]


def test_every_code_is_raised_and_documented():
    source = "".join(
        path.read_text(encoding="utf-8") for path in PACKAGE_DIRECTORY.rglob("*.py") if path.name != "codes.py"
    )
    assert [code for code in CODES if f'"{code}"' not in source] == []
    for constructor in (Problem.__name__, SourceReadError.__name__, "report_problem"):
        raised_codes = set(re.findall(rf'{constructor}\(\s*"([a-z-]+)",', source))
        assert raised_codes and raised_codes <= set(CODES), constructor
    manual = (Path(__file__).parents[2] / "docs/diagnostics.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (\w+) \| (.*) \|$", manual, re.MULTILINE)
    assert {code: (severity, meaning) for code, severity, meaning in rows} == CODES


def test_unparsable_settings_cause_no_errors_in_other_entry_files(project):
    project.write_file("entries.toml", '[site]\ntitle = "T\n[repos]\nlab = "lab"\n[book]\nledger = "lab/LEDGER.md"\n')
    project.write_file("entries/a.toml", format_entry_toml("a", 'ledger = ["A"]', 'evidence = ["lab/log.md:1"]'))
    project.write_file("volumes/v.toml", '[volume]\nrepo = "lab"\n' + format_entry_toml("v", 'equations = ["1.1"]'))
    assert project.collect_diagnostic_codes() == ["bad-toml"]
    project.write_file("entries/b.toml", format_entry_toml("b", "nonsense = 1"))
    assert sorted(project.collect_diagnostic_codes()) == ["bad-toml", "unknown-key"]


@pytest.mark.parametrize(
    "misspelled_name", ["Xeceiver-operating-0417", "receiver-operating-0417x", "receiver-operatng-0417"]
)
def test_suggestion_index_compares_few_of_many_names(misspelled_name):
    suggestion_index = SuggestionIndex(
        [f"{stem}-{number:04}" for stem in ("precision", "receiver-operating", "z") for number in range(900)]
    )
    assert suggestion_index.suggest_name(misspelled_name) == 'did you mean "receiver-operating-0417"?'
    assert (
        len(suggestion_index.find_candidates(misspelled_name)) <= 200
        and suggestion_index.suggest_name("unlike any") == ""
    )


def test_unparsable_file_causes_no_link_or_figure_problems(project):
    project.write_file("entries.toml", format_entry_toml("a", 'related = ["b"]', definition="See [[b]] and ![[b]]."))
    project.write_file("entries/b.toml", format_entry_toml("b", definition="![[used.svg]]") + "[[[\n")
    project.write_file("notes/n.md", "On [[b#Ledger]].\n")
    for name in ("b", "used"):
        project.write_file(f"figures/{name}.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    assert project.collect_diagnostic_codes() == ["bad-toml"]


def test_review_of_a_draft_is_not_an_orphan(project):
    project.write_file("entries.toml", "")
    project.write_file("notes/Maß.md", "A measure.\n")
    project.run_command("review", "Maß", "--by", "Ann")
    project.write_file("notes/Maß.md", "---\ndraft: true\n---\nA measure.\n")
    assert project.collect_diagnostic_codes() == []
