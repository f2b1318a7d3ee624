"""Links and embeds resolve as they do in Obsidian and Quartz."""

import pytest


@pytest.mark.parametrize(
    ("markup", "expected_href"),
    [
        ("[[Rings]]", "algebra/Rings.html"),
        ("[[Fields]]", "Fields/Fields.html"),
        ("[[Rings/]]", "Rings/index.html"),
        ("[x](./Rings)", "Rings/index.html"),
        ("[[algebra]]", "algebra/index.html"),
        ("[x](/algebra/Sums--and--products)", "algebra/Sums & products.html"),
        ("[[tags/topic/rings]]", "special/tag/topic-rings.html"),
        ("[x](/tags/Big-Ideas)", "special/tag/big-ideas.html"),
        ("[[tags/topic]]", "special/tags.html"),
        ("[x](/tags/)", "special/tags.html"),
        ("[x](/short/ring)", "algebra/Rings.html"),
        ("[[short/ring]]", "algebra/Rings.html"),
        ("[[Rings#The map $ frac{a}{b}$ again]]", "algebra/Rings.html#the-map-a-b-again"),
        ("[[Rings#^head01]]", "algebra/Rings.html#units"),
        ("[[Rings#Units]]", "algebra/Rings.html#units"),
        ("[[Rings#^math01]]", "algebra/Rings.html#block-math01"),
        ("[[Rings#^file01]]", "algebra/Rings.html#block-file01"),
        ("[[paper.pdf#page=3]]", "paper.pdf#page=3"),
    ],
)
def test_link_resolves_as_in_the_editor(wiki_project, markup, expected_href):
    front_matter = "---\ntags: [topic/rings, big ideas]\npermalink: /short/ring\n---\n"
    body = "## The map $\\frac{a}{b}$ again\n\n## Units ^head01\n\nSo\n$$x=1$$^math01\n\n![[paper.pdf]]^file01\n"
    wiki_project.write_notes(algebra__Rings=front_matter + body, Rings__one="A.", Fields__Fields="B.", page=markup)
    wiki_project.write_notes(**{"algebra/Sums & products": "C."})
    wiki_project.write_file("notes/paper.pdf", b"pdf")
    wiki_project.run_command("build")
    assert f'<p><a href="{expected_href}"' in wiki_project.read_page("page").html.replace("%20", " ").replace(
        "%26", "&"
    )
    assert (
        wiki_project.collect_diagnostics() == []
        and (wiki_project.site_directory / expected_href.partition("#")[0]).is_file()
    )
    assert "^" not in wiki_project.read_page("algebra/Rings").text


def test_tag_of_an_unlisted_note_has_no_page(wiki_project):
    wiki_project.write_notes(a="---\nunlisted: true\ntags: quiet\n---\n", b="[[tags/quiet]] [[tags]]")
    wiki_project.run_command("build")
    assert wiki_project.collect_diagnostic_codes() == ["dead-link"] and wiki_project.find_broken_links() == []


def test_permalink_redirects_and_is_not_shown_as_a_name(wiki_project):
    wiki_project.write_notes(
        a="---\npermalink: old/okapi/\n---\n", b="---\npermalink: /\n---\n", c="---\npermalink: a\n---\n"
    )
    assert (
        'url=../../a.html"' in wiki_project.build_and_read_page("old/okapi/index").html
        and "okapi" not in wiki_project.read_page("a").text
    )
    assert [
        (diagnostic["code"], diagnostic["file"], diagnostic["line"])
        for diagnostic in wiki_project.collect_diagnostics()
    ] == [("bad-alias", "notes/c.md", 2)]


def test_match_under_the_linking_directory_takes_precedence(wiki_project):
    wiki_project.write_notes(x__deep__bias="X", y__bias="Y", x__near="[[bias]] ![[plot.png]]")
    wiki_project.write_file("notes/x/images/plot.png", b"x")
    wiki_project.write_file("notes/y/images/plot.png", b"y")
    assert (
        "../x/deep/bias.html" in wiki_project.build_and_read_page("x/near").list_links()
        and wiki_project.collect_diagnostics() == []
    )
    assert [path for path in wiki_project.read_output_files() if path.endswith("plot.png")] == ["x/images/plot.png"]


@pytest.mark.parametrize("suffix", ["\n^box", " ^box", "\n\n^box"])
def test_block_id_at_the_end_of_a_callout_embeds_the_entire_callout(wiki_project, suffix):
    wiki_project.write_notes(
        a=f"> [!tip] Caption\n> First [[c]].\n>\n> Second.{suffix}\n\nAfter.", b="![[a#^box]]", c="C"
    )
    page = wiki_project.build_and_read_page("b")
    assert "Caption First c. Second." in page.text and "After" not in page.text and "c.html" in page.list_links()


def test_embedded_section_keeps_the_links_of_a_footnote_cited_earlier(wiki_project):
    footnotes = "[^n]: See [![pic](p.png)](c.md).[^m]\n\n[^m]: And [[d]].\n"
    wiki_project.write_notes(
        a=f"## One\n\nFirst [[e]].[^n]\n\n## Two\n\nAgain.[^n]\n\n{footnotes}", b="![[a#Two]]", c="C", d="D", e="E"
    )
    wiki_project.write_file("notes/p.png", b"png")
    wiki_project.run_command("build")
    text = wiki_project.read_file("site/b.md")
    assert "[![pic](p.png)](c.md)" in text and "[d](d.md)" in text and "[e](e.md)" not in text


def test_line_breaks_setting_preserves_soft_line_breaks(wiki_project):
    wiki_project.write_notes(a="One\ntwo  \nthree $a\n+b$ `c\nd`\n  four [[gone]]\n\n> - five\n>   six ^last01")
    assert wiki_project.build_and_read_page("a").count_elements("br") == 1
    wiki_project.write_file("entries.toml", "[site]\nline_breaks = true\n")
    assert wiki_project.build_and_read_page("a").count_elements(
        "br"
    ) == 4 and "One  \ntwo  \nthree" in wiki_project.read_file("site/a.md")
    assert "<code>c d</code>" in wiki_project.read_page("a").html
    assert [(diagnostic["line"], diagnostic["column"]) for diagnostic in wiki_project.collect_diagnostics()] == [(6, 8)]
