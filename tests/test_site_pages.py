"""The home page, the pages of volumes and chapters, and the ledger, concordance and status pages."""

import re

import pytest
from harness import format_entry_toml

from encyclopedia import api

ROADS_PAGE = "special/volume/volume-10-roads"
TOLLS_PAGE = "special/chapter/volume-10-roads-chapter-1-tolls"
BRIDGES_PAGE = "special/chapter/volume-10-roads-chapter-2-bridges"
LEDGER_HEADER = "| ID | Claim | Class |\n|---|---|---|\n"


def format_volume_toml(number, title, repo, *lines):
    return "\n".join(["[volume]", f"number = {number}", f'title = "{title}"', f'repo = "{repo}"', *lines]) + "\n\n"


def list_element_ids(page):
    return [attributes["id"] for _, attributes in page.start_tags if "id" in attributes]


@pytest.fixture
def series(project):
    """Return a project with a main book, a volume that has chapters, and one whose chapters are not found."""
    project.write_file("main/chapters/ch1.md", "# Chapter 1: Basics\n\nA toll is a fee.\n")
    project.write_file("roads/chapters/ch1.md", "# Chapter 1: Tolls\n\nDrivers pay.\n\nA toll pays for a span.\n")
    project.write_file("roads/chapters/ch2.md", "# Chapter 2: Bridges\n\nA toll on a span.\n\n$$a=b\\tag{2.1}$$\n")
    project.write_file("canals/text/part2.md", "Locks lift boats.\n")
    project.write_file("canals/text/part10.md", "Weirs hold water.\n")
    project.write_file(
        "entries.toml",
        '[repos]\nmain = "main"\n[book]\ntitle = "Primer"\nrepo = "main"\n'
        + format_entry_toml("fee")
        + format_entry_toml("main-toll", title="toll"),
    )
    project.write_file(
        "volumes/a.toml",
        format_volume_toml(
            10, "Roads", "roads", 'standing = "Posited *only*."', 'online = "https://example.org/{stem}"'
        )
        + format_entry_toml(
            "toll", 'first_stated = "`roads/chapters/ch1.md:5`"', 'related = ["fee"]', 'standing = "Own."'
        )
        + format_entry_toml(
            "user-pays", 'first_stated = "`roads/chapters/ch1.md:3`, again in `roads/chapters/ch2.md:3`"'
        )
        + format_entry_toml("span", definition="Its length.")
        + format_entry_toml("balance", 'equations = ["2.1"]', 'book_terms = ["equilibrium"]', "strict = false")
        + format_entry_toml("stray")
        + format_entry_toml("old", 'retired = "Gone."'),
    )
    project.write_file(
        "volumes/b.toml",
        format_volume_toml(9, "Canals", "canals")
        + format_entry_toml("weir", 'first_stated = "`canals/text/part10.md:1`"')
        + format_entry_toml("lock", 'first_stated = "`canals/text/part2.md:1`"'),
    )
    project.run_command("build")
    return project


def test_home_page_lists_the_main_book_then_volumes_by_number(series):
    sections = series.read_page("index").sections
    assert sections["Volumes"].startswith("Primer 2 entries Volume 9, Canals 2 entries Volume 10, Roads 5 entries")
    assert "A to Z" in sections["Ways to start"] and "Ledger" not in sections["Ways to start"]
    assert series.find_broken_links() == []


def test_home_page_has_the_counts_that_the_build_prints(series):
    for name, text in {"index": "Hello.", "guide/index": "Guide.", "guide/a": "---\nunlisted: true\n---\nA."}.items():
        series.write_file(f"notes/{name}.md", text)
    assert "Built 10 entries and 3 articles" in series.run_command("build").stdout
    assert "10 entries (1 retired or unlisted) and 3 articles (1 unlisted)" in series.read_page("index").text


def test_chapter_page_lists_defined_entries_in_text_order_before_the_others(series):
    tolls, bridges = series.read_page(TOLLS_PAGE), series.read_page(BRIDGES_PAGE)
    assert list(tolls.sections) == ["Defined or first stated here", "Terms used here"]
    assert tolls.sections["Defined or first stated here"] == "user-pays concept Something. toll concept Something."
    assert tolls.sections["Terms used here"].startswith("span Next")
    assert "https://example.org/ch1" in tolls.list_links()
    assert tolls.list_links("next") == [f"../../{BRIDGES_PAGE}.html"]
    assert list(bridges.sections) == [
        "Entries with an equation or statement here",
        "Terms used here",
        "Entries that cite this chapter",
    ]
    assert bridges.sections["Entries with an equation or statement here"] == "balance concept Something."
    assert bridges.sections["Entries that cite this chapter"].startswith("user-pays Previous")


def test_volume_page_has_its_standing_and_accounts_for_every_entry(series):
    roads = series.read_page(ROADS_PAGE).sections
    assert roads["Standing of its claims"] == "Posited only."
    assert roads["Chapters"] == "Chapter 1: Tolls 3 entries Chapter 2: Bridges 4 entries"
    assert roads["In no chapter"].endswith("cite none of them. stray")


def test_entries_of_a_volume_without_chapters_are_grouped_by_cited_file(series):
    sections = series.read_page("special/volume/volume-9-canals").sections
    assert "In no chapter" not in sections
    assert sections["Chapter not known"].endswith(
        "no chapter of the book was found. First stated in text/part2.md. lock First stated in text/part10.md. weir"
    )


def test_chapter_of_a_citation_is_resolved_by_line_in_a_file_with_several(project):
    source = "\\documentclass{book}\n\\begin{document}\n\\chapter{One}\nA.\n\\chapter{Two}\nB.\n\\end{document}\n"
    project.write_file("book/main.tex", source)
    entries = {"late": ":6", "early": ":4", "preamble": ":1", "whole": ""}
    project.write_file(
        "entries.toml",
        '[repos]\nbook = "book"\n[book]\ntitle = "Numbers"\nrepo = "book"\nsource = "main.tex"\n'
        + "".join(
            format_entry_toml(name, f'first_stated = "`book/main.tex{lines}`"') for name, lines in entries.items()
        ),
    )
    sections = project.build_and_read_page("special/chapters").sections
    assert sections["Numbers"] == "Chapter 1: One 1 entry Chapter 2: Two 1 entry"
    assert sections["In no chapter"].startswith("First stated in main.tex. preamble whole")
    assert "../../late.html" in project.read_page("special/chapter/chapter-2-two").list_links()
    home_sections = project.read_page("index").sections
    assert home_sections["Numbers"] == "Chapter 1: One Chapter 2: Two"
    assert "Chapter 1: One Read along with Numbers" in home_sections["Ways to start"]


def test_greek_letter_headings_differ_from_latin_ones(project):
    project.write_file("entries.toml", format_entry_toml("a", title="Apex") + format_entry_toml("b", title="α-map"))
    assert list(project.build_and_read_page("special/letters").sections) == ["A", "α"]
    assert (project.site_directory / "special/letter/α.html").is_file()


def test_lists_name_the_volume_of_a_repeated_title(series):
    assert (
        "toll concept · Primer Something. toll concept · Volume 10, Roads" in series.read_page("special/letters").text
    )
    assert "toll (Primer) toll (Volume 10, Roads) user-pays" in series.read_page("special/status").text
    assert "toll (Volume 10, Roads)" in series.read_page("fee").text
    series.replace_in_file("entries.toml", 'title = "toll"', 'title = "tariff"')
    assert "toll (Volume 10, Roads)" not in series.build_and_read_page("fee").text


def test_editing_a_definition_does_not_rewrite_the_chapters_that_only_use_it(series):
    series.replace_in_file("volumes/a.toml", "Its length.", "Its width.")
    written_paths = api.build(series.root).written
    assert f"{ROADS_PAGE}.html" in written_paths
    assert not [path for path in written_paths if path.startswith(("special/chapter", "special/status"))]


def write_ledger_project(project, rows, keys_by_entry):
    project.write_file("lab/LEDGER.md", LEDGER_HEADER + rows)
    project.write_file(
        "entries.toml",
        '[repos]\nlab = "lab"\n[book]\nrepo = "lab"\nchapters = []\nledger = "lab/LEDGER.md"\n'
        + "".join(format_entry_toml(name, f"ledger = {keys}") for name, keys in keys_by_entry.items()),
    )


def test_ledger_page_has_the_full_claim_that_an_entry_shortens(project):
    write_ledger_project(project, f"| A (1) | On lift. {'More. ' * 200}Last. | [proved] |\n", {"lift": ["A (1)"]})
    entry_page, ledger_page = project.build_and_read_page("lift"), project.read_page("special/ledger")
    assert "Last." not in entry_page.text + project.read_file("site/lift.md")
    assert entry_page.list_links().count("special/ledger.html#A-1") == 2
    assert "More. Last." in ledger_page.text and "[…]" not in ledger_page.text
    assert project.find_broken_links() == []


def test_ledger_page_lists_every_citing_entry(project):
    write_ledger_project(project, "| A | True. | [proved] |\n", {f"e{n:02}": ["A"] for n in reversed(range(30))})
    assert re.findall(r"e\d\d", project.build_and_read_page("special/ledger").text) == [f"e{n:02}" for n in range(30)]


def test_first_ledger_page_keeps_the_anchor_of_every_row(project, set_limits):
    set_limits(max_rows_per_page=5)
    keys = [f"R-{letter}" for letter in "abcdefghijkl"]
    write_ledger_project(project, "".join(f"| {key} | On lift. | [proved] |\n" for key in keys), {"lift": keys})
    page = project.build_and_read_page("special/ledger")
    assert [element_id for element_id in list_element_ids(page) if element_id.startswith("R-")] == keys
    assert "../special/page-3/special/ledger.html#R-l" in page.list_links()
    assert project.find_broken_links() == []


def test_concordance_introduces_its_text_and_links_a_chapter_that_exists(series):
    series.replace_in_file("entries.toml", "[repos]", '[site]\nconcordance = "map.toml"\n[repos]')
    series.write_file(
        "map.toml",
        'title = "Transit <2>"\ndescription = "By Roe."\nurl = "https://example.org/transit"\n'
        '[[row]]\ntsk = "tariff"\nwhere = "5.7"\nentries = ["toll", "fee"]\nchapter = 1\n'
        '[[row]]\ntsk = "axle"\nchapter = 2\n',
    )
    page = series.build_and_read_page("special/concordance")
    assert "From Transit <2> to this encyclopedia By Roe." in page.text
    assert "tariff In the other text: 5.7 toll" in page.text
    assert "toll (Volume 10, Roads); fee In this book: Chapter 1 axle no entry Here: chapter 2." in page.text
    assert {"https://example.org/transit", "../special/chapter/primer-chapter-1-basics.html"} <= {*page.list_links()}
    assert "that you met in Transit <2>." in series.read_page("index").sections["Ways to start"]
    series.replace_in_file("map.toml", "https://example.org/transit", "javascript:alert(1)")
    errors = [problem for problem in series.collect_diagnostics() if problem["severity"] == "error"]
    assert [(error["code"], error["file"], error["line"]) for error in errors] == [("bad-value", "map.toml", 3)]


@pytest.fixture
def broken_project(project):
    """Return a project in which one cited line has changed, and one repository is missing."""
    project.write_file("lab/log.md", "First run.\nSecond run.\n")
    project.write_file(
        "entries.toml",
        '[repos]\nlab = "lab"\nabsent = "absent"\n[checks]\nmissing-repo = "warning"\n'
        + format_entry_toml("both", definition="See `lab/log.md:2` and `absent/a.md:1`.")
        + format_entry_toml("drifted", definition="See `lab/log.md:2`.")
        + "".join(format_entry_toml(f"far-{n}", definition=f"See `absent/b.md:{n}`.") for n in range(1, 9))
        + format_entry_toml("plain"),
    )
    project.run_command("build")
    project.replace_in_file("lab/log.md", "Second run.", "Second run, repeated.")
    return project


def test_status_page_lists_pages_under_each_cause_with_failures_first(broken_project):
    page = broken_project.build_and_read_page("special/status")
    assert "2 pages rely on something that no longer holds." in page.text
    assert "Cited text changed 2 Records not available 8 Not yet reviewed 1" in page.text
    assert list(page.sections) == ["Cited text changed", "Records not available", "Not yet reviewed"]
    assert re.fullmatch(r"lab/log.md:2 changed.*\. both drifted", page.sections["Cited text changed"])
    assert page.sections["Records not available"].startswith("The repository absent is not available. both far-1 far-2")
    assert page.sections["Not yet reviewed"].startswith("plain ")


def test_continuation_page_repeats_the_heading_of_an_untitled_group(project, set_limits):
    set_limits(max_rows_per_page=2)
    entries = (format_entry_toml(f"e{day}", f'reviewed = "2026-01-0{day}"') for day in range(1, 5))
    project.write_file("entries.toml", "".join(entries))
    sections = project.build_and_read_page("special/page-2/special/status").sections
    assert sections["Review not tracked"].startswith("Dated 2026-01-03")
