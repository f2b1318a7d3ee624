"""Obsidian's tags, attachment options, highlight colours and callouts, and displays that leave their container."""

import pytest

from encyclopedia.model.markup import FileLink


@pytest.mark.parametrize(
    "tag",
    ["3d", "2fa", "2024-review", "2024/05", "_inbox", "y1984", "📚books", "✅", "👩\u200d🔬", "书", "می\u200cروم"],
)
def test_tag_is_recorded(render, tag):
    assert render(f"See #{tag}, then stop.").compiled.tags == (tag,)


@pytest.mark.parametrize(
    "text", ["#1984", "#12-15", "#1/2", "#1.5x", "#0af", "#1a2b3c", "#fff", "#n", "#-", "#/route", "#—", "a#3d", "C#✅"]
)
def test_other_use_of_number_sign_is_not_a_tag(render, text):
    assert render(f"See {text} here.").compiled.tags == ()


@pytest.mark.parametrize(
    ("source", "expected_html"),
    [
        ("![[a.png#invert|300]]", '<img src="../a.png#invert" alt="a.png" width="300"'),
        ("![Plot](a.png#outline#invert)", '<img src="../a.png#invert" alt="Plot"'),
        ("![[a.png#outline]]", '<img src="../a.png" alt="a.png"'),
        ("![[a.pdf#height=400&page=3]]", '<a href="../a.pdf#page=3">a.pdf</a>'),
        ("![[a.pdf#height=400]]", '<a href="../a.pdf">a.pdf</a>'),
        ("[[a.pdf#page=3&selection=4,0,4,9]]", '<a href="../a.pdf#page=3">a.pdf › page=3</a>'),
        ("![[a.mp4#t=1:30]]", 'src="../a.mp4#t=1:30"'),
        ("[[note#invert]]", ">note › invert</a>"),
    ],
)
def test_attachment_option_is_applied_and_not_shown(render, source, expected_html):
    assert expected_html in render(source, {name: FileLink(name) for name in ("a.png", "a.pdf", "a.mp4")}).html


@pytest.mark.parametrize(
    ("source", "expected_html"),
    [
        ("==🟢**Done**==", '<mark data-color="green"><strong>Done</strong></mark>'),
        ("文==🔵字==", '文<mark data-color="blue">字</mark>'),
        ("==🔴==", "<mark>🔴</mark>"),
        ("==a==🔴 b", "<mark>a</mark>🔴 b"),
        ("a ==🔴b", "a ==🔴b"),
    ],
)
def test_emoji_selects_highlight_color(render, source, expected_html):
    assert render(source).html == f"<p>{expected_html}</p>"


def test_highlight_emoji_remains_only_in_markdown(render):
    result = render("==🔴Urgent==")
    assert (result.plain, result.markdown) == ("Urgent", "<mark>🔴Urgent</mark>")


@pytest.mark.parametrize(
    ("marker", "expected_type", "expected_title"),
    [
        ("[!Exercise 4]", "exercise-4", "Exercise 4"),
        ("[!Theorem 2.1 (Bayes)]", "theorem-2.1-(bayes)", "Theorem 2.1 (Bayes)"),
        ("[!side note|wide] Title", "side-note", "Title"),
        ("[! tip ]", "tip", "Tip"),
        ('[!a < "b"]', "a-&lt;-&quot;b&quot;", 'a &lt; "b"'),
    ],
)
def test_callout_type_may_be_any_text(render, marker, expected_type, expected_title):
    html = render(f"> {marker}\n> Body").html
    assert f'data-callout="{expected_type}">\n<p class="callout-title">{expected_title}</p>' in html


@pytest.mark.parametrize("source", ["> [![badge](a.png)](b.md)", "> [!not a callout](b.md)", "> [! ]"])
def test_link_or_empty_type_is_not_a_callout(render, source):
    assert render(source).html.startswith("<blockquote>")


@pytest.mark.parametrize("body", ["", "> $$x$$\n", "> ## Heading\n", "> Text\n"])
def test_lazy_continuation_line_belongs_to_callout(render, body):
    html = render(f"> [!note] Title\n{body}lazy\n> marked\n\nAfter").html
    assert html.endswith("lazy\nmarked</p>\n</div>\n<p>After</p>")


@pytest.mark.parametrize("opening", ["> [!note]\n> Let $$", "> $$", "> > Let $$", "- > Let $$", "> - Let $$"])
@pytest.mark.parametrize("tex", ["a\n+ b\n- c", "\\begin{aligned}\na &= b\n\\end{aligned}", "a\n=\nb"])
def test_display_in_quote_spans_lazy_continuation_lines(render, opening, tex):
    result = render(f"{opening}\n{tex}\n$$\n# After\n$$y$$")
    assert ([formula.strip() for formula in result.formulas], result.problems) == ([tex, "y"], [])
    assert "</h2>" in result.html and result.html.endswith("</span>")


@pytest.mark.parametrize("quote", ["> Let $$x$$ be", "> It costs $$ here", "> `$$`"])
def test_block_still_ends_a_quote_with_no_open_display(render, quote):
    result = render(f"{quote}\n$$\ny\n$$")
    assert "<math" in result.html.partition("</blockquote>")[2]


@pytest.mark.parametrize("rest", ["\tx=1\n\t\n$$", "\tx\n\n=1\n$$", "x=1\n\n$$"])
def test_display_in_list_item_closes_at_unindented_delimiter(render, rest):
    result = render(f"- First:\n\t$$\n{rest}\n- Second uses $y$.")
    assert ["".join(formula.split()) for formula in result.formulas] == ["x=1", "y"]
    assert (result.html.count("<ul>"), result.html.count("<li>")) == (1, 2)


def test_unclosed_display_in_list_item_does_not_consume_next_display(render):
    assert [formula.strip() for formula in render("- First:\n  $$\n  x=1\n\n$$\ny\n$$").formulas] == ["y"]


@pytest.mark.parametrize(
    ("source", "expected_formulas"),
    [
        ("the $2-$norm", ["2-"]),
        ("$1-$ and $2-$forms", ["1-", "2-"]),
        ("towards $0^-$.", ["0^-"]),
        ("$5-$10", []),
        ("$.25-$.50", []),
        ("$5 in non-$ funds", []),
    ],
)
def test_number_with_trailing_hyphen_is_math_unless_it_is_a_price(render, source, expected_formulas):
    assert render(source).formulas == expected_formulas
