"""Cells, errata, results, registries, figures and examples."""

import pytest
from harness import format_entry_toml

from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.records.results import read_results

ERRATA = """# Errata

First point, about
the wrapped phrase.

## The bound

It fails.

### Detail

At one half.

## Another

Not this. %% secret
%%

| Run | Lift |
|---|---|
| **R1** | 2.5 |

| R2 | $|x|$ |
| Q1 | 9 |
"""
REGISTRY = """[registry]
track = "own words"
[[transformation]]
id = "T"
family = "doubling every count"
rank = 1
[[test]]
transformation = "T"
claim = "Lift stays."
entries = ["lift"]
outcome = "failed"
witness = "It halved."
record = "text/runs/log.txt:2"
"""


def format_selector_toml(kind, match):
    return f"[[entry.{kind}]]", 'repo = "text"', 'file = "ERRATA.md"', f"match = '{match}'"


@pytest.mark.parametrize(
    ("match", "expected_text", "excluded_text"),
    [
        ("about the wrapped", "First point", "It fails"),
        ("The bound", "At one half.", "Not this"),
        ("Not this", "Not this.", "secret"),
        ("R1", "Run Lift R1", "Q1"),
    ],
)
def test_errata_select_a_paragraph_section_or_row(book_project, match, expected_text, excluded_text):
    book_project.write_file("text/ERRATA.md", ERRATA)
    book_project.write_lift_entry(*format_selector_toml("errata", match))
    assert expected_text in book_project.build_and_read_page("lift").sections["Failures and corrections"]
    assert excluded_text not in book_project.read_page("lift").text + book_project.read_file("site/lift.md")


def test_cells_are_shown_under_their_header(book_project):
    book_project.write_file("text/ERRATA.md", ERRATA)
    book_project.write_lift_entry(*format_selector_toml("cells", r"^\| \**R\d"))
    page = book_project.build_and_read_page("lift")
    assert "Run Lift R1 2.5 R2" in page.sections["Measurements"] and "Q1" not in page.text
    assert "| Run | Lift |\n  | --- | --- |\n  | **R1** | 2.5 |" in book_project.read_file("site/lift.md")


@pytest.mark.parametrize(
    ("match", "code"), [("secret", "no-match"), ("(", "bad-regex"), ("(a{999}){999}", "bad-regex")]
)
def test_invalid_or_unmatched_pattern_is_an_error(book_project, match, code):
    book_project.write_file("text/ERRATA.md", ERRATA)
    book_project.write_lift_entry(*format_selector_toml("errata", match))
    assert [(diagnostic["code"], diagnostic["line"]) for diagnostic in book_project.collect_diagnostics()] == [
        (code, 16)
    ]


def test_pattern_that_times_out_is_an_error(book_project, set_limits):
    set_limits(regex_timeout_seconds=0.05)
    book_project.write_file("text/chapters/ch09.md", "a" * 60 + "!\n")
    book_project.write_lift_entry("book_terms = ['^(a|aa)+$']")
    assert book_project.collect_diagnostic_codes() == ["bad-regex"]


@pytest.mark.parametrize(
    "text",
    [
        "run,lift\nfirst one,2.50\nb,3\n",
        "run;lift\nfirst one;2.50\nb;3",
        "run,lift\n\x1b[32mfirst one\x1b[0m,2.50\nb,3",
        "run\tlift\nfirst one\t2.50\n\nb\t3\n",
        'sep=;\n"run";"lift"\n"first one";"2.50"\nb;3\n',
        "Lift, by run\n\nrun;lift\nfirst one;2.50\nb;3\n",
        "Lift by run,,\n,,\nrun,lift,\nfirst one, 2.50,\nb,3,\n",
    ],
)
def test_spreadsheet_csv_dialects_are_parsed(text):
    tables = read_results(text, "csv")
    assert (tables.grids[0].header, tables.grids[0].rows) == (("run", "lift"), (("first one", "2.50"), ("b", "3")))
    assert tables.content_hash == read_results("run,lift\nfirst one,2.50\nb,3\n", "csv").content_hash


def test_json_becomes_tables_and_keeps_number_formatting():
    text = (
        '{"seed": 1, "ok": true, "runs": [{"p": 0.10, "ci": [1, 2]}, {"p": 1e-3}], "deep": {"a": {"x": [{"y": null}]}}}'
    )
    assert [(grid.caption, grid.header, grid.rows) for grid in read_results(text, "json").grids] == [
        ("", ("Name", "Value"), (("seed", "1"), ("ok", "true"))),
        ("runs", ("p", "ci"), (("0.10", "1, 2"), ("1e-3", ""))),
        ("deep › a › x", ("y",), (("null",),)),
    ]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("{", "json"),
        ('{"a": 1, "a": 2}', "json"),
        ("[" * 9999, "json"),
        ('a,"b\n1,2', "csv"),
        ("", "csv"),
        ("a", "txt"),
    ],
)
def test_invalid_results_are_rejected(text, suffix):
    with pytest.raises(SourceReadError) as exc_info:
        read_results(text, suffix)
    assert exc_info.value.problem.code == "bad-results"


def test_long_results_table_reports_omitted_row_count(book_project):
    book_project.write_file("text/r.csv", "n,<b>\n" + "".join(f"{n},a|b\n" for n in range(205)))
    book_project.write_lift_entry("[[entry.results]]", 'repo = "text"', 'file = "r.csv"', 'note = "All runs."')
    text = book_project.build_and_read_page("lift").sections["Measurements"]
    assert "All runs." in text and "<b>" in text and "5 more rows" in text
    assert "| 0 | a\\|b |" in book_project.read_file("site/lift.md")


def test_failed_registry_test_is_listed_under_failures(book_project):
    book_project.write_file("claims/transformations/one.toml", REGISTRY)
    sections = book_project.build_and_read_page("lift").sections
    assert "It halved." in sections["Failures and corrections"] and "doubling" in sections["Failures and corrections"]
    assert "Failed Lift stays." in sections["Invariance envelope"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('["lift"]', '["lfit"]', "unknown-related"),
        ("witness", "witnes", "unknown-key"),
        ('n = "T"', 'n = "U"', "no-match"),
        ("record", "#", "bad-invariance"),
    ],
)
def test_registry_is_validated(book_project, old, new, code):
    book_project.write_file("claims/transformations/one.toml", REGISTRY.replace(old, new))
    assert book_project.collect_diagnostic_codes() == [code]


def test_outcome_without_record_is_omitted_even_with_the_check_off(project):
    claim = "[[entry.invariance]]", 'claim = "Holds."', 'outcome = "proved"'
    project.write_file("entries.toml", '[checks]\nbad-invariance = "off"\n' + format_entry_toml("a", *claim))
    assert "prove" not in project.build_and_read_page("a").sections["Invariance envelope"].lower()


def test_examples_figures_and_captions_attach_to_their_entries(project):
    project.write_file(
        "entries.toml", format_entry_toml("a", 'example = "Short form."') + '[examples]\nb = "Nobody\'s."\n'
    )
    project.write_file("examples.toml", 'a = "From the file."\n')
    project.write_file(
        "figures/a.svg", '<svg xmlns="http://www.w3.org/2000/svg" onload="go()"><script>go()</script><g/></svg>'
    )
    project.write_file("figures/z.png", b"\x89PNG\r\n\x1a\n")
    project.write_file("figures/captions.toml", 'a = "A *caption*."\n')
    page = project.build_and_read_page("a")
    assert all(phrase in page.text for phrase in ("Short form.", "From the file.", "A caption."))
    assert b"<g" in project.read_output_files()["figures/a.svg"] and project.find_output_files_containing("go()") == []
    assert "figures/z.png" not in project.read_output_files()
    assert sorted(project.collect_diagnostic_codes()) == ["orphan", "orphan", "unsafe-html"]
    assert [example["state"] for example in project.get_page_status("a")["examples"]] == ["unchecked", "unchecked"]


def test_previous_and_next_ignore_case_punctuation_articles_and_retired_entries(project):
    titles = {"x": "The zebra", "y": "“Éclair”", "z": "an apple", "w": "Fig"}
    entries = "".join(format_entry_toml(name, title=title) for name, title in titles.items())
    project.write_file("entries.toml", entries + format_entry_toml("old", 'retired = "Merged into [[w]]."', title="Ef"))
    page = project.build_and_read_page("y")
    assert (set(page.list_links("prev")), set(page.list_links("next"))) == ({"z.html"}, {"w.html"})
    assert "Merged into" in project.read_page("old").text and "Something." not in project.read_page("old").text
    assert "old.html" not in project.read_page("index").list_links() and project.find_broken_links() == []


def test_concordance_links_other_terms_to_entries(project):
    project.write_file("entries.toml", '[site]\nconcordance = "map.toml"\n' + format_entry_toml("lift"))
    project.write_file("map.toml", '[[row]]\ntsk = "interest factor"\nwhere = "5.7"\nentries = "lift"\nchapter = 2\n')
    page = project.build_and_read_page("special/concordance")
    assert "interest factor" in page.text and "../lift.html" in page.list_links()
    project.replace_in_file("map.toml", '"lift"', '"left"')
    assert project.collect_diagnostic_codes() == ["unknown-related"]


@pytest.mark.parametrize(
    ("lines", "code"),
    [(['ledger = ["C-99"]'], "unknown-ledger-row"), (format_selector_toml("errata", "zebra"), "no-match")],
)
def test_failed_selector_is_shown_as_not_available(book_project, lines, code):
    book_project.write_file("text/ERRATA.md", ERRATA)
    book_project.write_lift_entry(*lines)
    book_project.replace_in_file("entries.toml", "[repos]", f'[checks]\n{code} = "off"\n[repos]')
    assert book_project.build_and_read_page("lift").sections["Failures and corrections"] == "not available"


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (['lean = ["lab:Missing.lean"]'], "missing-file"),
        (['lean = ["lab:A.lean"]', 'theorems = ["other"]'], "unknown-theorem"),
        (['lean = ["lab:."]', 'theorems = ["same"]'], "ambiguous-theorem"),
    ],
)
def test_failed_lean_selector_is_shown_as_not_available(project, lines, code):
    project.write_file("lab/A.lean", "theorem A.same : True := trivial\ntheorem B.same : True := trivial\n")
    settings = f'[checks]\n{code} = "off"\n[repos]\nlab = "lab"\n'
    project.write_file("entries.toml", settings + format_entry_toml("lift", *lines))
    assert project.build_and_read_page("lift").sections["Machine checked"].startswith("not available")
    assert project.get_page_status("lift")["reasons"][0]["remedy"].startswith("correct the selector")


def test_shared_ledger_is_reported_at_the_same_book_after_an_edit(project):
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n')
    project.write_file("lab/chapters/ch1.md", "# One\n")
    for name in "ab":
        volume = f'[volume]\ntitle = "{name}"\nrepo = "lab"\nledger = "lab/missing.md"\n'
        project.write_file(f"volumes/{name}.toml", volume + format_entry_toml(name, 'ledger = ["C-1"]'))
    expected_diagnostics = project.collect_diagnostics()
    assert "missing-file" in project.collect_diagnostic_codes()
    project.replace_in_file("volumes/a.toml", "Something.", "Edited.")
    assert project.collect_diagnostics() == expected_diagnostics


def test_registry_accepts_free_text_but_only_citations_are_records(book_project):
    survived = REGISTRY.replace("failed", "survived").replace('track = "own words"', 'commit = "sealed in May"')
    unassigned_test = (
        '[[test]]\nclaim = "Of no entry."\nentries = []\noutcome = "survived"\nrecord = "elsewhere/a.md:1"\n'
    )
    book_project.write_file(
        "claims/transformations/one.toml", survived.replace("log.txt:2", "log.txt:2; text/LEDGER.md") + unassigned_test
    )
    assert (
        book_project.collect_diagnostic_codes() == ["no-history"]
        and len(book_project.get_page_status("lift")["citations"]) == 2
    )
    assert "rests on the cited record" in book_project.build_and_read_page("lift").text
    book_project.replace_in_file(
        "claims/transformations/one.toml", "text/runs/log.txt:2; text/LEDGER.md", "runs/log.txt, second run"
    )
    assert book_project.collect_diagnostic_codes() == ["no-history", "undeclared-citation"]
    text = book_project.build_and_read_page("lift").sections["Invariance envelope"]
    assert "second run" in text and "its record is not a citation" in text
