"""Headings, tables, lists, callouts, footnotes and the three compile modes."""

import re
import subprocess
import sys

import pytest

from encyclopedia.markdown.outline import parse_outline
from encyclopedia.model.markup import Block


def test_leading_heading_becomes_title(render):
    result = render("# The *F* score\n\nFirst [[a|words]].\n\n# C++\n\n## C#\n\n## C#")
    assert (result.compiled.title, result.compiled.summary) == ("The F score", "First words.")
    assert [(anchor.level, anchor.id, anchor.markdown_id) for anchor in result.compiled.anchors] == [
        (1, "", ""),
        (2, "c-plus-plus", "c"),
        (2, "c-sharp", "c-1"),
        (2, "c-sharp-1", "c-2"),
    ]
    assert "<h1" not in result.html and "score" not in result.html


def test_field_mode_demotes_headings_and_creates_no_anchors(render):
    result = render("## A\n\n### B\n\nc #tag ^d", mode="field")
    assert result.html == "<h4>A</h4>\n<h5>B</h5>\n<p>c #tag</p>"
    assert result.compiled.anchors == result.compiled.tags == ()
    assert render("One *line*.\n", mode="field").html == "One <em>line</em>."


def test_inline_mode_parses_no_blocks(render):
    result = render("1. # a $$x$$ `b\\|c`", mode="inline")
    assert result.html.startswith('1. # a <span class="math-display"') and result.html.endswith("<code>b|c</code>")


@pytest.mark.parametrize(
    ("source", "html", "markdown"),
    [
        ("==a== ~~b~~ c==d e==f", "<mark>a</mark> <s>b</s> c==d e==f", "<mark>a</mark> ~~b~~ c==d e==f"),
        (
            "(https://a.org/b_(c)).",
            '(<a href="https://a.org/b_(c)">https://a.org/b_(c)</a>).',
            r"([https://a.org/b\_(c)](https://a.org/b_%28c%29)).",
        ),
        (
            "www.a.org, mAP@0.5",
            '<a href="http://www.a.org">www.a.org</a>, mAP@0.5',
            "[www.a.org](http://www.a.org), mAP@0.5",
        ),
        ("a\r# b", "a # b", "a # b"),
        ("a\0b {{ c }}", "a\ufffdb {{ c }}", "a\ufffdb {{ c }}"),
    ],
)
def test_inline_extensions_render_in_html_and_markdown(render, source, html, markdown):
    result = render(source, mode="field")
    assert (result.html, result.markdown) == (html, markdown)


def test_hashtags_exclude_colors_numbers_code_and_links(render):
    source = "#stats/bias, #größe #1 C# #fff #ff00aa #P-hard a.org/#x `#code` [#link](https://a.org) #stats/bias"
    assert render(source).compiled.tags == ("stats/bias", "größe")


def test_extra_cells_merge_into_last_cell(render):
    result = render("a | b\n:-|-:\n1 | 2 | 3\n4")
    assert result.problems == [("table-cells", 3, 9)]
    assert result.markdown == "| a | b |\n| :-- | --: |\n| 1 | 2 \\| 3 |\n| 4 |  |"
    assert result.html.startswith('<div class="table-scroll" tabindex="0">') and 'right">2 | 3</td>' in result.html


def test_task_checkboxes_have_aria_labels(render):
    result = render("- [ ] a\n- [x] b")
    assert re.findall('aria-label="(.*?)"', result.html) == ["To do", "Done"] and result.html.count("checked") == 1
    assert result.markdown == "- [ ] a\n- [x] b"


def test_callouts_render_as_html_containers_and_github_alerts(render):
    result = render("> [!Danger]+ Look *out*\n> Body.\n\n> [!note]\n> Plain.")
    assert '<details class="callout" data-callout="danger" open>\n<summary class="callout-title">Look' in result.html
    assert '<div class="callout" data-callout="note">\n<p class="callout-title">Note</p>' in result.html
    assert result.markdown == "> [!CAUTION]\n> <b>Look *out*</b>\n>\n> Body.\n\n> [!NOTE]\n> Plain."


def test_footnotes_are_numbered_in_reference_order(render):
    result = render("a[^z] b^[Second.] c[^Z] [^none]\n\n[^z]: First[^z].\n\n    More.", prefix="p:")
    assert (
        result.markdown == "a[^p-1] b[^p-2] c[^p-1] [^none]\n\n[^p-1]: First[^p-1].\n    \n    More.\n\n[^p-2]: Second."
    )
    assert result.html.count('href="#p:fn:1"') == 3 and result.html.count("doc-backlink") == 4


def test_code_is_highlighted_if_its_language_is_known(render):
    assert '<span class="k">def</span>' in render("```python\ndef f(): ...\n```").html
    assert ">a &lt; b\n</code></pre>" in render("```nosuch\na < b\n```").html


@pytest.mark.parametrize("marker", [">", "- ", "[^a]: "])
def test_nesting_beyond_limit_is_reported_and_keeps_text(render, marker):
    result = render("[^a]\n\n" + marker * 2000 + "deep")
    assert "text-limit" in [code for code, _, _ in result.problems]
    assert "deep" in result.html or marker.startswith("[^")


@pytest.mark.parametrize("source", ["[a]: " + "b" * 50_000 + "\n\n" + "[a] " * 300, r"$\def\a{\a}$" + r" $\a$" * 300])
def test_reference_and_macro_expansion_is_limited(render, source):
    messages = " ".join(problem.message for problem in render(source).compiled.problems)
    assert "later references stay text" in messages or "expand too far" in messages


def test_outline_lists_leaf_blocks_with_line_ranges():
    text = "# A $x$\n\n%%\ngone\n%%\nOne `c`\ntwo $$u \\tag{1}$$ three\n\n$$\nv\n$$\n\n"
    text += "|h|i|\n|-|-|\n|$a|b$|c|\n\n- item\n\n```\nc\n```"
    assert parse_outline(text) == (
        Block("heading", 1, 1, "A x", 1),
        Block("paragraph", 6, 7, "One \ufffc two"),
        Block("display", 7, 7, r"u \tag{1}"),
        Block("paragraph", 7, 7, "three"),
        Block("display", 9, 11, "v"),
        Block("header", 13, 13, cells=("h", "i")),
        Block("row", 15, 15, cells=("$a|b$", "c")),
        Block("paragraph", 17, 17, "item"),
        Block("code", 19, 21),
    )


def test_rendering_does_not_import_the_parser():
    names = ("slot_renderer", "anchors", "escaping", "splitting")
    modules = ", ".join(["encyclopedia.tex", *(f"encyclopedia.markdown.{name}" for name in names)])
    code = f"import sys, {modules}; print(sorted({{'markdown_it', 'pygments', 'nh3'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
