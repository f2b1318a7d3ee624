"""A page marks as checked only what was run, and never says "none" of text that was not read."""

import json
import re
import shutil
import subprocess
from html import unescape

import pytest
from harness import format_entry_toml, require_dependency

FAILURES = "Failures and corrections"
BOOK = '[book]\ntitle = "B"\n'
LEDGER_SETTINGS = '[repos]\nbook = "."\n[book]\nledger = "book/L.md"\nchapters = []\n'


def get_records(project, entry_id, section):
    (record,) = (record for record in json.loads(project.read_file("site/entries.json")) if record["id"] == entry_id)
    return record["sections"][section]


@pytest.mark.parametrize(
    ("settings", "path", "text", "codes", "reason"),
    [
        ("", "other.md", "", [], "this entry belongs to no book"),
        (BOOK, "manuscript/one.md", "A widget.", ["unread-chapter"], "no chapter of the book was found"),
        (BOOK + "chapters = []\n", "other.md", "", [], "no chapter of the book was found"),
        (
            BOOK + 'chapters = "*.rst"\n',
            "a.rst",
            "A widget.",
            ["unread-chapter"],
            "1 chapter could not be read in full",
        ),
        (BOOK, "chapters/ch1.md", "# A\n\n<!--\n\nA widget.", ["unclosed-comment"], "1 chapter could not"),
        (BOOK + 'chapters = "*.qmd"\n', "a.qmd", "<!--\n\nA widget.", ["unclosed-comment"], "1 chapter could not"),
        (BOOK + 'chapters = "*.qmd"\n', "a.qmd", "{{< include b.md >}}", ["unread-chapter"], "1 chapter could not"),
    ],
)
def test_unread_text_is_reported_and_shown_as_not_searched(project, settings, path, text, codes, reason):
    project.write_file(path, text)
    project.write_file("entries.toml", settings + format_entry_toml("widget"))
    assert project.build_and_read_page("widget").sections["Used in"].startswith(f"not searched: {reason}")
    assert f"not searched: {reason}" in project.read_file("site/widget.md")
    assert get_records(project, "widget", "Used in") == "not searched"
    assert project.collect_diagnostic_codes() == codes


def test_partly_read_book_reports_that_more_usages_may_exist(project):
    project.write_file("chapters/ch1.md", "# Parts\n\nA widget.\n\n%% open\n")
    project.write_file("entries.toml", BOOK + format_entry_toml("widget", 'book_terms = ["widget", "gadget"]'))
    assert "Parts The rest was not searched" in project.build_and_read_page("widget").sections["Used in"]
    assert get_records(project, "widget", "Used in")[-1]["level"] == "not-checked"
    assert [(problem["file"], problem["line"]) for problem in project.collect_diagnostics()] == [("chapters/ch1.md", 5)]


def test_invalid_pattern_is_not_shown_as_unused(project):
    project.write_file("chapters/ch1.md", "# Parts\n\nA widget.\n")
    project.write_file(
        "entries.toml",
        '[checks]\nbad-regex = "off"\n' + format_entry_toml("widget", 'book_terms = "("') + format_entry_toml("nut"),
    )
    assert project.build_and_read_page("widget").sections["Used in"] == "not available"
    assert (
        project.read_page("nut").sections["Used in"]
        == "none: the chapters that were searched do not use its title or aliases"
    )


@pytest.mark.parametrize(
    "chapter_start",
    [
        "---\ntitle: Other\nauthor: Nobody\n---\n# Parts",
        '---\n# a comment\ntitle: "Parts {#sec-a}"\n---\n',
        '+++\ntitle = "Parts"\n+++\n',
        '# Parts {#sec-parts .unnumbered lang="en gb"}',
        "# Parts {-}",
    ],
)
def test_front_matter_and_attributes_are_not_the_chapter_title(project, chapter_start):
    project.write_file("chapters/ch1.md", f"{chapter_start}\n\n## Sets {{a, b}} {{#sec-b}}\n\nA widget.\n")
    project.write_file("entries.toml", BOOK + format_entry_toml("widget"))
    assert project.build_and_read_page("widget").sections["Used in"] == "Chapter 1: Parts Sets {a, b}"


def test_ledger_row_links_the_theorems_that_its_evidence_names(project):
    row = "| C-1 | A widget fits. | [proved] | `fits`, `Part.gap` and `unknown` |\n"
    project.write_file("L.md", f"| ID | Claim | Class | Evidence |\n|---|---|---|---|\n{row}")
    project.write_file(
        "A.lean", "theorem fits : True := trivial\nnamespace Part\ntheorem gap : False := sorry\nend Part\n"
    )
    project.write_file(
        "entries.toml",
        LEDGER_SETTINGS
        + format_entry_toml("widget", 'ledger = "C-1"')
        + format_entry_toml("b", 'lean = "book:A.lean"'),
    )
    project.run_command("build")
    (record,) = get_records(project, "widget", "Ledger")
    assert (record["level"], record["details"]["Evidence"]) == ("stated", "fits, Part.gap and unknown")
    assert [(theorem["label"], theorem["level"], theorem["source"]) for theorem in record["theorems"]] == [
        ("fits", "not-checked", "book/A.lean:1"),
        ("Part.gap", "failed", "book/A.lean:3"),
    ]
    project.replace_in_file("A.lean", "trivial", "sorry")
    assert project.get_page_status("widget")["reasons"][0]["message"] == "Not proved: fits, Part.gap."
    assert "1 ledger row cites an incomplete proof" in project.build_and_read_page("widget").text
    assert "fits incomplete" in project.build_and_read_page("widget").sections["Ledger"]


def test_correction_is_not_a_refuted_claim_and_is_counted_once(project):
    project.write_file(
        "E.md", "# Errata\n\n## Page 4 {#p4}\n\nThe mass is 3 kg.\n\nIt was given in pounds.\n\n## Page 9\n"
    )
    selectors = [f'[[entry.errata]]\nrepo = "book"\nfile = "E.md"\nmatch = "{match}"' for match in ("mass", "3 kg")]
    project.write_file("entries.toml", LEDGER_SETTINGS + format_entry_toml("widget", *selectors))
    page = project.build_and_read_page("widget")
    assert page.sections[FAILURES].startswith("Page 4 Correction") and page.text.count("The mass is 3 kg.") == 1
    assert "1 correction is recorded." in page.text and "Refuted" not in page.text
    project.replace_in_file("entries.toml", '"3 kg"', '"Page 4"')
    page = project.build_and_read_page("widget")
    assert page.sections[FAILURES].startswith("Errata Correction") and "1 correction is recorded." in page.text


def test_see_also_records_affect_neither_evidence_nor_status(book_project):
    book_project.write_lift_entry('book_records = "priced"', 'ledger = "C-2"')
    page = book_project.build_and_read_page("lift")
    assert "7 lists were priced" in page.sections["See also"] and "Evidence none recorded" in page.text
    book_project.replace_in_file("text/runs/log.txt", "lists 9", "lists 12")
    status = book_project.get_page_status("lift")
    assert [status[key] for key in ("state", "citations", "ledger", "measurements")] == ["unreviewed", [], [], []]


def test_only_an_invariance_claim_that_was_run_is_checked(project):
    project.write_file("runs.md", "It held.\n")
    claim_toml = '[[entry.invariance]]\nclaim = "A."\noutcome = "proved"\nrecord = "book/runs.md:1"'
    run = '[[entry.invariance]]\nclaim = "B."\nmetric = "precision"\nunder = "add-true-negatives"'
    predicted = '[[entry.invariance]]\nclaim = "C."\noutcome = "predicted"'
    project.write_file("entries.toml", LEDGER_SETTINGS + format_entry_toml("widget", claim_toml, run, predicted))
    project.run_command("build")
    levels = {record["text"]: record["level"] for record in get_records(project, "widget", "Invariance envelope")}
    assert levels == {"A.": "stated", "B.": "checked", "C.": "not-checked"}


def get_bibtex(project, entry_id):
    return unescape(re.search(r"@misc.*?\n}", project.build_and_read_page(entry_id).html, re.S)[0])


def test_bibtex_names_every_commit_and_uncommitted_changes(book_project):
    book_project.write_lift_entry('ledger = "C-1"')
    book_project.write_file(".gitignore", "text\nsite\n")
    project_commit = book_project.commit_all()
    expected = f"text at commit {book_project.head_commit[:12]}; "
    expected += f"this encyclopedia at commit {project_commit[:12]}; no published address"
    assert expected in get_bibtex(book_project, "lift")
    book_project.replace_in_file("text/LEDGER.md", "is a ratio", "is a quotient")
    book_project.replace_in_file("entries.toml", "[repos]", '[site]\nurl = "https://example.org/"\n[repos]')
    bibtex = get_bibtex(book_project, "lift")
    assert (
        f"text with uncommitted changes after commit {book_project.head_commit[:12]}" in bibtex
        and "no published" not in bibtex
    )


@pytest.mark.parametrize("style", ["plain", "plainnat"])
def test_bibtex_output_includes_the_site_title(project, style):
    require_dependency(shutil.which("bibtex"), "BibTeX is not on PATH")
    project.write_file("entries.toml", '[site]\ntitle = "Nuts & Bolts"\n' + format_entry_toml("widget"))
    project.commit_all()
    project.write_file("paper.bib", get_bibtex(project, "widget"))
    project.write_file("paper.aux", f"\\citation{{widget}}\n\\bibstyle{{{style}}}\n\\bibdata{{paper}}\n")
    result = subprocess.run(["bibtex", "paper"], cwd=project.root, capture_output=True, text=True, check=True)
    assert r"\newblock {Nuts \& Bolts}" in project.read_file("paper.bbl") and "Warning" not in result.stdout


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ("book/L.md:3", ""),
        ("book/L.md:4", "the refuted ledger row C-2"),
        ("book/L.md:3-5", "the refuted ledger row C-2, the mixed ledger row C-3"),
        ("book/L.md:4@HEAD", "the refuted ledger row C-2"),
        ("book/L.md", ""),
        ("book/A.lean:4", ""),
        ("book/A.lean:2", "the incomplete theorem gap"),
        ("book/A.lean", "the incomplete theorem gap"),
    ],
)
def test_failed_record_does_not_support_a_claim(project, record, expected):
    rows = "| C-1 | a | [proved] |\n| C-2 | It is 0.93. | [refuted] |\n| C-3 | c | [predicted] MISS |\n"
    project.write_file("L.md", f"| ID | Claim | Class |\n|---|---|---|\n{rows}")
    project.write_file("A.lean", "theorem gap : False := by\n  sorry\n\ntheorem fine : True := trivial\n")
    record = record.replace("HEAD", project.commit_all())
    claim = f'[[entry.invariance]]\nclaim = "It holds."\noutcome = "proved"\nrecord = "{record}"'
    project.write_file("entries.toml", LEDGER_SETTINGS + format_entry_toml("widget", claim))
    page = project.build_and_read_page("widget")
    assert project.collect_diagnostic_codes() == (["failed-record"] if expected else [])
    assert project.get_page_status("widget")["state"] == ("unsupported" if expected else "unreviewed")
    assert ("Proved" in page.sections["Invariance envelope"]) == (not expected)
    assert (f"holds {expected}" in page.sections[FAILURES]) == bool(expected)


@pytest.mark.parametrize("source", ["`book/L.md:4`", "`book/L.md` row C-2"])
def test_measurement_from_refuted_row_is_not_marked_checked(project, source):
    project.write_file(
        "L.md", "| ID | Claim | Class |\n|---|---|---|\n| C-1 | a | [void] |\n| C-2 | 0.93 | [proved] |\n"
    )
    project.write_file("chapters/ch1.md", f"# A\n\n## Sources\n\n|a|b|c|\n|-|-|-|\n| 1 | widget 0.93 | {source} |\n")
    project.write_file(
        "entries.toml",
        LEDGER_SETTINGS.replace("chapters = []", "") + format_entry_toml("widget", 'book_records = "L.md"'),
    )
    project.run_command("build")
    assert get_records(project, "widget", "Measurements")[0]["level"] == "checked"
    project.replace_in_file("L.md", "[proved]", "[refuted]")
    project.run_command("pin", "--accept", "widget")
    assert "the refuted ledger row C-2" in project.build_and_read_page("widget").sections["Measurements"]
    assert get_records(project, "widget", "Measurements")[0]["level"] == "stated"


@pytest.mark.parametrize("directory", ["book", "."])
def test_private_book_reveals_neither_its_remote_nor_unused_file_names(project, directory):
    project.write_file(f"{directory}/chapters/ch1.md", "# One\n\nA widget.\n")
    project.write_file(f"{directory}/chapters/ch2_walrus.md", "# Two\n")
    project.write_file(f"{directory}/runs.md", "It ran.\n")
    settings = f'[repos]\nbook = {{ path = "{directory}" }}\n[book]\nonline = "https://example.org/{{stem}}.html"\n'
    project.write_file("entries.toml", settings + format_entry_toml("widget", 'evidence = "book/runs.md:1"'))
    project.commit_all(directory)
    project.run_git("remote", "add", "origin", "https://github.com/someone/narwhal", repo=directory)
    assert "https://example.org/ch1.html" in project.build_and_read_page("widget").list_links()
    assert project.find_output_files_containing("walrus") == project.find_output_files_containing("narwhal") == []
    project.replace_in_file("entries.toml", "path =", 'url = "https://github.com/someone/narwhal", path =')
    assert any("narwhal/blob" in link for link in project.build_and_read_page("widget").list_links())


def test_uncommitted_change_to_searched_chapter_labels_every_entry(project):
    project.write_file("chapters/ch1.md", "# One\n")
    project.write_file("entries.toml", BOOK + format_entry_toml("widget"))
    project.write_file(".gitignore", "site\n")
    project.commit_all()
    project.write_file("chapters/ch2.md", "# Two\n\n<!-- open\n")
    assert "uncommitted" in project.build_and_read_page("widget").sections["Status"]
    project.commit_all()
    assert "uncommitted" not in project.build_and_read_page("widget").sections["Status"]
    project.replace_in_file("chapters/ch2.md", "open", "closed -->")
    assert "uncommitted" in project.build_and_read_page("widget").sections["Status"]


def test_macro_edit_updates_the_term_search_in_headings(project):
    project.write_file("chapters/ch1.md", "# One\n\n## On $\\thing$ here\n")
    project.write_file("entries.toml", "[macros]\nthing = '\\text{bolt}'\n" + format_entry_toml("widget"))
    assert project.build_and_read_page("widget").sections["Used in"].startswith("none")
    project.replace_in_file("entries.toml", "bolt", "widget")
    assert project.build_and_read_page("widget").sections["Used in"] == "Chapter 1: One On widget here"


@pytest.mark.parametrize("suffix", [".md", ".qmd", ".Rmd"])
def test_online_link_omits_the_suffix_of_the_chapter(project, suffix):
    project.write_file(f"intro{suffix}", "# One\n\nA widget.\n")
    settings = f'[book]\nchapters = "intro{suffix}"\nonline = "https://example.org/{{stem}}.html"\n'
    project.write_file("entries.toml", settings + format_entry_toml("widget"))
    assert "https://example.org/intro.html" in project.build_and_read_page("widget").list_links()


@pytest.mark.parametrize(
    ("claim", "is_named"),
    [
        ("_Widget_ fits", True),
        ("__Widget__ fits", True),
        ("The *W*-part fits", True),
        ("The maker’s part fits", True),
        ("Nuts [fit](https://example.org/widget)", False),
    ],
)
def test_naming_test_reads_the_visible_text_of_a_claim(project, claim, is_named):
    project.write_file("L.md", f"| ID | Claim | Class |\n|---|---|---|\n| C-1 | {claim} | [refuted] |\n")
    entry = format_entry_toml("widget", 'ledger = "C-1"', """aliases = ["W-part", "maker's part"]""")
    project.write_file("entries.toml", LEDGER_SETTINGS + entry)
    assert bool(project.get_page_status("widget")["ledger"]) == is_named


def test_refuted_row_outside_the_ledger_supports_no_claim_and_json_names_its_citation(project):
    project.write_file("L.md", "")
    project.write_file("OLD.md", "| ID | Claim | Class |\n|---|---|---|\n| C-1 | It holds. | [refuted] |\n")
    claim = '[[entry.invariance]]\nclaim = "It holds."\noutcome = "proved"\nrecord = "book/OLD.md:3"'
    project.write_file("entries.toml", LEDGER_SETTINGS + format_entry_toml("widget", claim))
    project.run_command("build")
    (record,) = get_records(project, "widget", FAILURES)
    assert (record["verdict"], record["details"]) == ("unsupported", {"Record": "book/OLD.md:3"})
