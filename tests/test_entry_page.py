"""The order and wording of an entry's page, `[site] sections`, `[site] nav` and "How to read an entry"."""

import json
import re

import pytest
from harness import format_entry_toml

from encyclopedia.model.sections import BODY_SECTIONS

BOOK_SETTINGS = '[repos]\nlab = "lab"\n[book]\ntitle = "Seeds"\nrepo = "lab"\nledger = "lab/L.md"\n'
LEDGER = """| ID | Claim | Class |
|---|---|---|
| A-1 | Lift is positive. | [proved] |
| A-2 | Lift is at most 1. | [refuted] |
"""
EXAMPLE = 'example = [{ text = "Precision is 0.75.", given = { tp = 3, fp = 1 }, expect = { precision = 0.75 } }]'


@pytest.fixture
def write_book(project):
    """Write a book with a ledger, and return a function that writes the entry "lift" with `keys` and `site_keys`."""
    project.write_file("lab/L.md", LEDGER)
    project.write_file("lab/chapters/ch01.md", "# One\n\nLift is a ratio.\n")
    project.write_file("lab/runs.md", "A lift of 2.5.\n")

    def write_entry(*keys, site_keys=""):
        project.write_file("entries.toml", f"[site]\n{site_keys}\n{BOOK_SETTINGS}{format_entry_toml('lift', *keys)}")

    return write_entry


def read_both_formats(project, address):
    return project.build_and_read_page(address).text, project.read_file(f"site/{address}.md")


def list_nav_links(project, address):
    masthead = project.read_page(address).html.partition('class="masthead"')[2].partition("</header>")[0]
    return re.findall(r'<a href="(.*?)">(.*?)</a>', masthead.partition("<nav")[2])


def test_definition_equation_and_worked_example_precede_the_provenance(project, write_book):
    write_book("equation = 'L = p/q'", 'ledger = ["A-1"]', 'evidence = ["lab/runs.md:1"]', EXAMPLE)
    commit = project.commit_all("lab")
    phrases = ["Something.", "Defining equation", "Precision is 0.75.", "Given:", "recorded as supported"]
    for text in read_both_formats(project, "lift"):
        offsets = [text.index(phrase) for phrase in (*phrases, commit[:7], "Entry id", "lab/runs.md:1")]
        assert offsets == sorted(offsets)


def test_refuted_claim_is_counted_without_marking_the_page_as_failing(project, write_book):
    write_book('ledger = ["A-1", "A-2"]')
    for text in read_both_formats(project, "lift"):
        assert "1 related claim is recorded as false." in text and "Caution" not in text
    infobox_html, _, sections_html = project.read_page("lift").html.partition("</dl>")
    assert "bad" not in infobox_html and 'class="verdict bad">Refuted claim' in sections_html


def test_changed_citation_and_lapsed_review_are_cautions_above_the_example(project, write_book):
    write_book('evidence = ["lab/runs.md:1"]', EXAMPLE)
    project.commit_all("lab")
    project.run_command("build")
    project.run_command("review", "lift", "--by", "Test")
    project.write_file("lab/runs.md", "A lift of 3.5.\n")
    for text in read_both_formats(project, "lift"):
        caution = text.partition("Caution")[2].partition("Precision is 0.75.")[0]
        assert "1 cited passage has changed or is missing" in caution and "so it is suspect" in caution


def test_refuted_row_cited_as_evidence_is_a_caution(project, write_book):
    write_book('evidence = ["lab/L.md:4"]')
    for text in read_both_formats(project, "lift"):
        assert "1 passage cited as evidence holds a failed claim or proof" in text.partition("Caution")[2]


def test_every_section_is_described_under_its_heading(project, write_book):
    write_book()
    page, markdown = project.build_and_read_page("lift"), project.read_file("site/lift.md")
    descriptions = re.findall(r'class="description">(.+?)</small>', page.html)
    assert len(descriptions) == len(page.sections) == sum(not section.is_optional for section in BODY_SECTIONS.values())
    assert re.findall(r"(?m)^## .*\n\n\*(.*)\*$", markdown) == descriptions


@pytest.mark.parametrize(
    ("sections", "expected_titles"),
    [("[]", ["Conditions", "Used in", "Status"]), ('["ledger"]', ["Conditions", "Ledger", "Used in", "Status"])],
)
def test_sections_setting_hides_only_empty_sections(project, write_book, sections, expected_titles):
    write_book('conditions = ["It is finite."]')
    project.write_file("notes/n.md", "See [[lift#Measurements]].")
    project.run_command("build")
    write_book('conditions = ["It is finite."]', site_keys=f"sections = {sections}")
    text, markdown = read_both_formats(project, "lift")
    expected_titles = [*expected_titles[:-1], "Related", "Status"]
    assert list(project.read_page("lift").sections) == re.findall(r"(?m)^## (.*)", markdown) == expected_titles
    assert "none recorded" not in text + markdown
    assert project.find_broken_links() == []
    assert json.loads(project.read_file("site/entries.json"))[0]["sections"]["Measurements"] == "none"


def test_section_that_could_not_be_read_is_never_hidden(project):
    settings = '[site]\nsections = []\n[checks]\nmissing-repo = "warning"\n[repos]\nabsent = "absent"\n'
    project.write_file("entries.toml", settings + format_entry_toml("m", 'lean = ["absent:A.lean"]'))
    for text in read_both_formats(project, "m"):
        assert "Machine checked" in text.partition("could not be read")[2].partition("Status")[0]
    sections = project.read_page("m").sections
    assert list(sections) == ["Machine checked", "Status"] and sections["Machine checked"] == "not available"


def test_sections_setting_does_not_lapse_a_review(project, write_book):
    write_book()
    project.run_command("build")
    project.run_command("review", "lift", "--by", "Test")
    write_book(site_keys='sections = []\nnav = ["lift"]')
    assert project.get_page_status("lift")["review"] == "current"


@pytest.mark.parametrize(
    ("setting", "code", "phrase"),
    [
        ('sections = ["equation",\n"ledgr"]', "bad-value", "ledger"),
        ('nav = ["lift",\n"lifft"]', "dead-link", "no page is named"),
        ('nav = ["lift",\n"lift#Nowhere"]', "dead-link", "has no heading"),
        ('nav = ["lift",\n"draft"]', "dead-link", "private"),
        ('nav = ["lift",\n"https://example.org/"]', "bad-value", "needs a title"),
        ('nav = ["lift",\n{ title = "Files", link = "ftp://example.org/" }]', "bad-value", "HTTP"),
    ],
)
def test_invalid_item_of_a_setting_is_located(project, write_book, setting, code, phrase):
    write_book(site_keys=setting)
    project.write_file("notes/draft.md", "---\ndraft: true\n---\nText.")
    (problem,) = project.collect_diagnostics()
    assert (problem["code"], problem["file"], problem["line"]) == (code, "entries.toml", 3)
    assert phrase in json.dumps(problem)


def test_nav_setting_replaces_the_top_bar(project, write_book):
    project.write_file("notes/help/about.md", "# About us\n\nText.")
    write_book()
    project.run_command("build")
    assert ("special/letters.html", "A to Z") in list_nav_links(project, "lift")
    external_item = '{ title = "Buy <it>", link = "https://example.org/?a&b" }'
    write_book(site_keys=f'nav = ["about", "special/tags", "special/guide", "lift#Ledger", {external_item}]')
    project.run_command("build")
    assert list_nav_links(project, "help/about") == [
        ("../help/about.html", "About us"),
        ("../special/guide.html", "How to read an entry"),
        ("../lift.html#ledger", "Ledger"),
        ("https://example.org/?a&amp;b", "Buy &lt;it&gt;"),
    ]
    write_book(site_keys="nav = []")
    project.run_command("build")
    assert list_nav_links(project, "lift") == []


def test_fragment_on_a_generated_page_is_preserved_with_a_note(project, write_book):
    links = "[[special/provenance#list:repositories]] [All](special/all.html#page:lift) [[tags/x#list:x]]"
    project.write_file("notes/about.md", f"---\ntags: [x]\n---\n{links}")
    write_book(site_keys='nav = ["special/provenance#list:repositories"]')
    page_links = project.build_and_read_page("about").list_links()
    expected_url = "special/provenance.html#list:repositories"
    assert {expected_url, "special/all.html#page:lift", "special/tag/x.html#list:x"} <= set(page_links)
    assert f"({expected_url})" in project.read_file("site/about.md")
    assert list_nav_links(project, "lift") == [(expected_url, "Provenance")]
    assert project.collect_diagnostic_codes() == ["unchecked-fragment"] * 4


def test_guide_explains_only_what_the_entries_show(project, write_book):
    write_book(site_keys="sections = []")
    guide = project.build_and_read_page("special/guide")
    assert "special/guide.html" in project.read_page("lift").list_links()
    assert "Used in" in guide.sections and not {"Ledger", "Examples", "Machine checked"} & guide.sections.keys()
    write_book('ledger = ["A-1"]', EXAMPLE, site_keys="sections = []")
    guide = project.build_and_read_page("special/guide")
    assert "stated as proved" in guide.sections["Ledger"] and "Checked by computation" in guide.sections["Examples"]
    assert [word for word in ("Refuted", "Not checked", "Lean", "Caution") if word in guide.text] == []


def test_site_without_entries_does_not_link_the_guide(project):
    project.write_file("entries.toml", "")
    project.write_file("notes/n.md", "Text.")
    assert "special/guide.html" not in project.build_and_read_page("n").list_links()


def test_page_that_is_related_and_links_back_is_listed_once(project):
    entries = [format_entry_toml(name, 'related = ["hub"]') for name in ("alpha", "beta", "gamma")]
    project.write_file("entries.toml", format_entry_toml("hub", 'related = ["alpha", "beta"]') + "".join(entries))
    markdown = read_both_formats(project, "hub")[1].partition("## Related")[2].partition("## Status")[0]
    html = project.read_page("hub").html.partition('id="related"')[2].partition('id="status"')[0]
    assert re.findall(r'href="(\w+)\.html', html) == re.findall(r"\((\w+)\.md", markdown) == ["alpha", "beta", "gamma"]


@pytest.mark.parametrize(
    ("is_repository", "url", "is_edited", "expected_reason"),
    [
        (False, "", False, "the files are not in a git repository"),
        (True, "", False, "the site has no web address for the repository"),
        (True, "https://example.org/lab", True, "the cited text is in no commit yet"),
        (True, "https://example.org/lab", False, ""),
    ],
)
def test_citation_without_a_link_says_why(project, is_repository, url, is_edited, expected_reason):
    project.write_file("lab/runs.md", "A result.\n")
    entry_toml = format_entry_toml("m", 'evidence = ["lab/runs.md:1"]')
    project.write_file("entries.toml", f'[repos]\nlab = {{ path = "lab", url = "{url}" }}\n{entry_toml}')
    if is_repository:
        project.commit_all("lab")
    if is_edited:
        project.write_file("lab/runs.md", "Another result.\n")
    for text in read_both_formats(project, "m"):
        assert f"lab: {expected_reason}." in text if expected_reason else "No links" not in text
    titles = re.findall(r'<code title="No link: (.*?)\."', project.read_page("m").html)
    assert titles == ([expected_reason] if expected_reason else [])


def test_article_counts_its_citations_without_a_link_including_embedded_ones(project):
    project.write_file("lab/runs.md", "A result.\nAnother result.\n")
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n')
    project.write_file("notes/outer.md", "See `lab/runs.md:1` and `lab/runs.md:1`.\n\n![[inner]]\n")
    project.write_file("notes/inner.md", "See `lab/runs.md:2`.\n")
    project.write_file("notes/plain.md", "No citation.\n")
    for text in read_both_formats(project, "outer"):
        assert "2 sources on this page have no link, because the files are not in a git repository." in text
    assert "no link" not in project.read_page("plain").text


@pytest.mark.parametrize(("row_count", "expected_visible", "expected_folded"), [(6, "012345", ""), (8, "0125", "3467")])
def test_long_list_of_measurements_is_folded_except_for_failures(
    project, write_book, row_count, expected_visible, expected_folded
):
    rows = "".join(
        f"| 1.1 | Lift in trial{'abcdefgh'[index]} is {'9.5' if index == 5 else '2.5'} | `lab/runs.md:1` |\n"
        for index in range(row_count)
    )
    table = f"## Sources\n\n| Section | Claim | Source |\n|---|---|---|\n{rows}"
    project.write_file("lab/chapters/ch01.md", f"# One\n\nLift is a ratio.\n\n{table}")
    write_book('book_records = ["runs.md"]')
    markdown = read_both_formats(project, "lift")[1]
    visible_html, _, folded_html = project.read_page("lift").html.partition("more measurements</summary>")

    def list_row_indexes(text):
        return "".join(str("abcdefgh".index(letter)) for letter in re.findall(r"trial(\w) is", text))

    assert (list_row_indexes(visible_html), list_row_indexes(folded_html)) == (expected_visible, expected_folded)
    assert list_row_indexes(markdown) == expected_visible + expected_folded


def test_breadcrumbs_link_the_volume_and_the_chapter_that_first_states_the_entry(project):
    project.write_file("entries.toml", '[repos]\nlab = "lab"\n')
    for number, title in ((1, "Seeds"), (2, "Sieves")):
        project.write_file(f"lab/chapters/ch0{number}.md", f"# {title}\n\nLift is a ratio.\n")
    for number, title in ((1, "Seeds"), (2, "Sieves")):
        entry_toml = format_entry_toml("lift", f'first_stated = "`lab/chapters/ch0{number}.md:3`"')
        project.write_file("volumes/farm.toml", f'[volume]\ntitle = "Farming"\nrepo = "lab"\n{entry_toml}')
        markdown = read_both_formats(project, "lift")[1]
        html = project.read_page("lift").html.partition('class="crumbs"')[2].partition("</nav>")[0]
        links = re.findall(r'<a href="(special/.*?)">(.*?)</a>', html)
        assert [label for _, label in links] == ["Farming", f"Chapter {number}: {title}"]
        assert " / ".join(f"[{label}]({url})" for url, label in links) in markdown
        assert project.find_broken_links() == []
