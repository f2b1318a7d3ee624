"""Links, embeds, aliases and tags resolve across entries and articles."""

import pytest
from harness import format_entry_toml

FRONT_MATTER = "---\ntitle: Base Rate\naliases: [prior, old/place]\n---\n"
TARGET_NOTE = FRONT_MATTER + "## C++\n\none\n\n## C#\n\ntwo ^blk\n\n## Step: one\n\nthree\n"


@pytest.mark.parametrize(
    ("markup", "expected_href"),
    [
        ("[[stats/Rate Card]]", "../stats/Rate Card.html"),
        ("[[rate card]]", "../stats/Rate Card.html"),
        ("[[rate-card]]", "../stats/Rate Card.html"),
        ("[[BASE RATE|it]]", "../stats/Rate Card.html"),
        ("[[Prior]]", "../stats/Rate Card.html"),
        ("[x](../stats/Rate%20Card.md)", "../stats/Rate Card.html"),
        ("[x](</stats/Rate Card>)", "../stats/Rate Card.html"),
        ("[x](/old/place)", "../stats/Rate Card.html"),
        ("[[prior#step one]]", "../stats/Rate Card.html#step-one"),
        ("[[stats]]", "../stats/index.html"),
        ("[x](../stats/)", "../stats/index.html"),
        ("[[Cafe\u0301]]", "../café.html"),
        ("[[café]]", "../café.html"),
        ("[[lift#Conditions]]", "../lift.html#conditions"),
        ("[[uplift]]", "../lift.html"),
        ("[[special/status]]", "../special/status.html"),
    ],
)
def test_link_resolves_to_its_page(wiki_project, markup, expected_href):
    wiki_project.write_file("entries.toml", format_entry_toml("lift", 'aliases = "uplift"'))
    wiki_project.write_notes(**{"stats/Rate Card": TARGET_NOTE, "cafe\u0301": "Hot.", "other/page": markup})
    assert expected_href in wiki_project.build_and_read_page("other/page").list_links()
    assert wiki_project.collect_diagnostics() == [] and wiki_project.find_broken_links() == []


def test_headings_that_differ_in_symbols_have_distinct_anchors(wiki_project):
    wiki_project.write_notes(a=TARGET_NOTE, b="[[a#C++]] [[a#C#]] [[a#^blk]]")
    assert len({href for href in wiki_project.build_and_read_page("b").list_links() if href.startswith("a.html#")}) == 3
    assert wiki_project.collect_diagnostics() == [] and wiki_project.find_broken_links() == []


def test_path_takes_precedence_over_name_and_ambiguous_name_is_reported(wiki_project):
    wiki_project.write_notes(x__bias="X", y__bias="Y", x__near="[[bias]]", far="\n\nSee [[bias]].")
    assert "../x/bias.html" in wiki_project.build_and_read_page("x/near").list_links()
    (problem,) = wiki_project.collect_diagnostics()
    assert (problem["code"], problem["file"], problem["line"], problem["column"]) == (
        "ambiguous-link",
        "notes/far.md",
        3,
        5,
    )
    assert "x/bias or y/bias" in problem["message"] and "dead-link" in wiki_project.read_page("far").html


def test_backlinks_quote_the_sentence_and_are_limited_in_number(wiki_project):
    wiki_project.write_notes(
        hub="Hub.", **{f"n{n:02}": f"First. Number {n} needs [[hub]] badly. Last." for n in range(40)}
    )
    page = wiki_project.build_and_read_page("hub")
    assert "Number 3 needs hub badly." in page.text and "First." not in page.text
    assert "Number 39" not in page.text and "Number 39" in wiki_project.read_page("special/links/hub").text


def test_alias_redirects_but_never_replaces_a_page(wiki_project):
    wiki_project.write_notes(
        a="---\naliases: [old/a, b, twice, ../out, 'a:b', special/x]\n---\nA", b="Bee", c="---\nalias: twice\n---\nC"
    )
    assert 'url=../a.html"' in wiki_project.build_and_read_page("old/a").html
    assert "Bee" in wiki_project.read_page("b").text and "twice.html" not in wiki_project.read_output_files()
    assert wiki_project.collect_diagnostic_codes() == ["bad-alias"] * 6
    assert not (wiki_project.root / "out.html").exists()


def test_embeds_show_a_page_a_section_or_a_block(wiki_project):
    wiki_project.write_file("entries.toml", format_entry_toml("lift", definition="A ratio."))
    wiki_project.write_notes(
        sub__a=TARGET_NOTE + "\n![p](p.png)\n", b="![[a#C++]]\n\n![[a#^blk]]\n\n![[lift]]", c="![[a]]\n\n![[a]]"
    )
    wiki_project.write_file("notes/sub/p.png", b"png")
    text = wiki_project.build_and_read_page("b").text
    assert "one" in text and "two" in text and "three" not in text and "A ratio." in text
    ids = [attrs["id"] for _, attrs in wiki_project.read_page("c").start_tags if "id" in attrs]
    assert (
        len(ids) == len(set(ids))
        and wiki_project.collect_diagnostics() == []
        and wiki_project.find_broken_links() == []
    )


def test_embed_cycle_is_reported_and_rendered_as_a_link(wiki_project):
    wiki_project.write_notes(a="Alpha\n\n![[b]]", b="Beta\n\n![[a]]", c="## One\n\nuno\n\n## Two\n\n![[#One]]")
    text = wiki_project.build_and_read_page("a").text
    assert "Beta" in text and text.count("Alpha") == 1
    assert {(diagnostic["code"], diagnostic["file"]) for diagnostic in wiki_project.collect_diagnostics()} == {
        ("embed-cycle", "notes/a.md"),
        ("embed-cycle", "notes/b.md"),
    }
    assert wiki_project.read_page("c").text.count("uno") == 2


def test_exponential_embeds_are_truncated(wiki_project):
    wiki_project.write_notes(**{f"n{n}": f"![[n{n + 1}]]\n\n" * 9 for n in range(9)}, n9="leaf")
    wiki_project.run_command("build")
    assert (
        set(wiki_project.collect_diagnostic_codes()) == {"text-limit"}
        and len(wiki_project.read_output_files()["n0.html"]) < 1_000_000
    )


def test_directories_have_index_pages_and_natural_order(wiki_project):
    wiki_project.write_notes(
        index="# Welcome\n\nHome text.",
        a__b___index="# Bees\n\nDirectory text.",
        **{"a/b/10 last": "# A", "a/b/2 first": "# B"},
    )
    directory_page = wiki_project.build_and_read_page("a/b/index")
    assert "Directory text." in directory_page.text and "../../a/b/2 first.html" in directory_page.list_links()
    assert (
        "Home text." in wiki_project.read_page("index").text
        and "../a/b/index.html" in wiki_project.read_page("a/index").list_links()
    )
    assert set(wiki_project.read_page("a/b/2 first").list_links("next")) == {"../../a/b/10 last.html"}


def test_tags_ignore_case_but_not_symbols(wiki_project):
    wiki_project.write_notes(a="---\ntags: C++, Ranking\n---\n", b="---\ntags: ['C#', '#ranking']\n---\nAlso #inline.")
    wiki_project.run_command("build")
    assert len([path for path in wiki_project.read_output_files() if path.startswith("special/tag/")]) == 4
    assert {"../../a.html", "../../b.html"} <= set(wiki_project.read_page("special/tag/ranking").list_links())


def test_entry_includes_its_article(wiki_project):
    wiki_project.write_file(
        "entries.toml", format_entry_toml("lift", 'article = "long/lift.md"', "equation = 'L = p/b'")
    )
    example = '```example\ntext = "So 2."\ngiven = { p = 0.5, b = 0.25 }\nexpect = { L = 2 }\n```\n'
    wiki_project.write_notes(
        long__lift=f"# Lift\n\nThe long story.\n\n{example}\n## Related\n\nMine.", b="[[long/lift#Related]]"
    )
    page = wiki_project.build_and_read_page("lift")
    assert (
        "The long story." in page.text
        and page.count_elements("h1") == 1
        and "long/lift.html" not in wiki_project.read_output_files()
    )
    assert "lift.html#related" in wiki_project.read_page("b").list_links() and wiki_project.find_broken_links() == []
    assert wiki_project.get_page_status("lift")["examples"] == [{"state": "checked"}]
    wiki_project.replace_in_file("notes/long/lift.md", "b = 0.25", "b = 0.2")
    assert [
        (diagnostic["code"], diagnostic["line"], diagnostic["column"])
        for diagnostic in wiki_project.collect_diagnostics()
    ] == [("wrong-example", 8, 16)]


@pytest.mark.parametrize("names", [["lift"], ["404"], ["special/x"], ["a", "A"], ["d/index", "d/_index"]])
def test_note_cannot_use_a_reserved_or_duplicate_address(wiki_project, names):
    wiki_project.write_file("entries.toml", format_entry_toml("Lift"))
    wiki_project.write_notes(**dict.fromkeys(names, "Text."))
    if len(list(wiki_project.root.glob("notes/**/*.md"))) < len(names):
        pytest.skip("this file system is case-insensitive")
    assert wiki_project.collect_diagnostic_codes() == ["bad-address"]


def test_markdown_output_links_to_markdown_files(wiki_project):
    wiki_project.write_notes(**{"a b": "## Two words\n", "d/c": "[[a b#Two words|there]] and \\(x\\)"})
    wiki_project.run_command("build")
    assert "[there](../a%20b.md#two-words) and $x$" in wiki_project.read_file("site/d/c.md")


def test_long_lists_are_paginated(project, set_limits):
    set_limits(max_rows_per_page=4)
    project.write_file("entries.toml", "".join(format_entry_toml(f"e{n}") for n in range(10)))
    project.run_command("build")
    pages = ["special/letter/e", "special/page-2/special/letter/e", "special/page-3/special/letter/e"]
    linked_files = {href.rpartition("/")[2] for page in pages for href in project.read_page(page).list_links()}
    assert {f"e{n}.html" for n in range(10)} <= linked_files and project.find_broken_links() == []


def test_path_alias_is_not_shown_as_a_name(wiki_project):
    wiki_project.write_notes(a="---\naliases: [old/place, I/O]\n---\n")
    text = wiki_project.build_and_read_page("a").text
    assert "I/O" in text and "old/place" not in text


def test_overlong_file_name_leaves_the_previous_site_intact(wiki_project):
    wiki_project.run_command("build")
    original_output = wiki_project.read_output_files()
    wiki_project.write_notes(**{"x" * 252: "Text."})
    assert (
        "too long" in wiki_project.run_command("build", expected_exit_code=1).stderr
        and wiki_project.read_output_files() == original_output
    )
