"""A repository's `links`, `public` and `external`, and the check of links against the book's built HTML."""

import pytest
from harness import format_entry_toml

from encyclopedia.model.book import SectionHeading
from encyclopedia.read.editions.html_page import assign_heading_anchors, parse_html_page

EDITION = "https://example.org/book/"
REMOTE = "https://github.com/example/secret-book"
LINKS = r"""[repos.book.links]
'chapters/(ch\d+)_.*\.md' = 'https://example.org/book/\1.html'
'lean/(?P<name>.*)\.lean' = 'https://example.org/book/lean/\g<name>.html'
"""
CHAPTER_HTML = '<h1>One</h1><h2 id="first">1.1 Sums</h2><section id="second"><h2>1.2 Rank</h2></section>'
EXTERNAL = '[repos]\nlab = { url = "https://github.com/example/lab", external = true }\n'


@pytest.fixture
def book(project):
    """Return a project with a private book whose HTML is in the repository `web`."""
    project.write_file("book/chapters/ch1_sums.md", "# One\n\n## Sums\n\nText.\n\n## Rank\n\nOn rank.\n")
    project.write_file("book/lean/My Sum.lean", "theorem one : 1 = 1 := rfl\n")
    project.write_file("book/answers.md", "Answers.\n")
    project.commit_all("book")
    project.run_git("remote", "add", "origin", REMOTE, repo="book")
    project.write_file("web/docs/ch1.html", CHAPTER_HTML)
    project.write_file("web/docs/lean/My Sum.html", "<p>Lean</p>")
    entry = format_entry_toml(
        "rank", 'evidence = ["book/chapters/ch1_sums.md:5", "book/answers.md:1"]', 'lean = "book:lean/My Sum.lean"'
    )
    project.write_file("entries.toml", f'[repos]\nweb = "web"\n[repos.book]\n{LINKS}{entry}')
    return project


def add_html_table(project, directory="web/docs"):
    project.replace_in_file("entries.toml", "[repos]", f'[html]\n"{EDITION}" = "{directory}"\n[repos]')


def list_web_links(project):
    return {url for url in project.build_and_read_page("rank").list_links() if url.startswith("http")}


def test_links_map_chapters_and_lean_files_and_hide_the_remote(book):
    expected_urls = {f"{EDITION}ch1.html", f"{EDITION}ch1.html#:~:text=Rank", f"{EDITION}lean/My Sum.html"}
    assert list_web_links(book) == expected_urls
    assert book.find_output_files_containing("secret-book") == []
    assert "answers.md" not in book.read_page("special/provenance").text


def test_changed_text_is_not_linked_to_the_current_edition(book):
    book.run_command("build")
    book.replace_in_file("book/chapters/ch1_sums.md", "Text.", "Other text.")
    book.run_command("build")
    assert "[`book/chapters/ch1_sums.md:5`](" not in book.read_file("site/rank.md")


def test_public_repository_has_permalinks_for_citations_and_edition_links_for_sections(book):
    book.replace_in_file("entries.toml", "[repos.book]\n", "[repos.book]\npublic = true\n")
    urls = list_web_links(book)
    assert f"{EDITION}ch1.html#:~:text=Rank" in urls
    assert any(url.startswith(REMOTE) and url.endswith("ch1_sums.md?plain=1#L5") for url in urls)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (r"(ch\d+)", r"(ch\d+", "bad-regex"),
        (r"\1", r"\2", "bad-value"),
        (r"\g<name>", r"\g<other>", "bad-value"),
        (r"\1", "{stem}", "bad-value"),
        ("https://example.org/book/lean", "javascript:alert(1)//", "bad-value"),
    ],
)
def test_invalid_link_rule_is_reported_and_keeps_the_repository_private(book, old, new, code):
    book.replace_in_file("entries.toml", old, new)
    assert book.collect_diagnostic_codes() == [code]
    book.replace_in_file("entries.toml", "[repos]", f'[checks]\n{code} = "off"\n[repos]')
    book.run_command("build")
    assert book.find_output_files_containing("secret-book") == []


def test_built_html_supplies_the_anchors_of_sections_and_cited_lines(book):
    add_html_table(book)
    assert {f"{EDITION}ch1.html#first", f"{EDITION}ch1.html#second"} <= list_web_links(book)
    assert book.collect_diagnostics() == []
    book.replace_in_file("web/docs/ch1.html", '"first"', '"renamed"')
    assert f"{EDITION}ch1.html#renamed" in list_web_links(book)


def test_missing_page_and_heading_are_each_reported_once(book):
    add_html_table(book)
    book.run_command("build", "--strict")
    (book.root / "web/docs/lean/My Sum.html").unlink()
    book.replace_in_file("web/docs/ch1.html", "Rank", "Something else")
    assert [item["message"] for item in book.collect_diagnostics()] == [
        f'{EDITION}ch1.html has no heading "Rank"',
        f"web/docs has no page for {EDITION}lean/My%20Sum.html",
    ]


@pytest.mark.parametrize(("page", "codes"), [("ch1#first", []), ("ch1.html#absent", ["dead-book-link"])])
def test_online_page_is_checked_at_a_revision(book, page, codes):
    book.commit_all("web")
    (book.root / "web/docs/ch1.html").unlink()
    add_html_table(book, "web/docs@main")
    book.write_file("entries/more.toml", format_entry_toml("other", f'online_page = "{EDITION}{page}"'))
    assert book.collect_diagnostic_codes() == codes


@pytest.mark.parametrize(
    ("directory", "code"),
    [
        ("web", "dead-book-link"),
        ("web/absent", "unread-html"),
        ("web@absent", "unread-html"),
        ("absent/docs", "unknown-repo"),
        ("web/../book", "outside-path"),
    ],
)
def test_wrong_html_directory_gives_one_diagnostic(book, directory, code):
    add_html_table(book, directory)
    assert [(item["code"], item["line"]) for item in book.collect_diagnostics()] == [(code, 2)]


def test_repeated_and_typeset_headings_get_their_own_anchors():
    html = (
        '<h2 id="a">Notes</h2><h2 id="b">The group D_4 \\times D_4</h2><h2><a name="c"></a>Notes</h2><h2 id="d">Z</h2>'
    )
    titles = ["", "Notes", "The group D_4 × D_4", "Notes", "Unpublished"]
    headings = assign_heading_anchors(
        [SectionHeading(title, 1) for title in titles], parse_html_page(html.encode()).headings
    )
    assert [heading.anchor for heading in headings] == ["", "a", "b", "c", ""]


def test_external_repository_is_linked_and_never_read(project):
    project.write_file("lab/runs.md", "Secret 7.\n")
    lines = [
        'evidence = "lab/runs.md:99"',
        '[[entry.measurement]]\nclaim = "It is 8."\nsource = "lab/runs.md:1@4f2a9c1"',
    ]
    project.write_file("entries.toml", EXTERNAL + format_entry_toml("rank", *lines))
    project.run_command("build", "--strict")
    assert {
        "https://github.com/example/lab/blob/HEAD/runs.md?plain=1#L99",
        "https://github.com/example/lab/blob/4f2a9c1/runs.md?plain=1#L1",
    } <= list_web_links(project)
    assert "not checked" in project.read_page("rank").text
    project.run_command("pin")
    project.run_command("review", "rank", "--by", "A")
    assert project.get_page_status("rank")["state"] == "ok"


def test_making_a_repository_external_keeps_its_pins(project):
    project.write_file("lab/runs.md", "One.\n")
    project.write_file("entries.toml", "[repos]\nlab = {}\n" + format_entry_toml("rank", 'evidence = "lab/runs.md:1"'))
    project.run_command("build")
    lock_text = project.read_file("encyclopedia.lock")
    project.replace_in_file("entries.toml", "{}", "{ external = true }")
    project.run_command("build", "--strict")
    assert "not checked" in project.read_page("rank").text
    assert project.read_file("encyclopedia.lock") == lock_text


def test_files_selected_from_an_external_repository_are_linked_and_do_not_block_verify(project):
    lines = ['lean = "lab:A.lean"', '[[entry.errata]]\nrepo = "lab"\nfile = "ERRATA.md"\nmatch = "x"']
    project.write_file("entries.toml", EXTERNAL + format_entry_toml("rank", *lines))
    project.run_command("build", "--strict")
    expected_urls = {f"https://github.com/example/lab/blob/HEAD/{path}" for path in ("A.lean", "ERRATA.md")}
    assert expected_urls <= list_web_links(project)
    assert "Corrections: none" not in project.read_file("site/rank.md")
    project.run_command("verify")
