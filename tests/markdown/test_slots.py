"""References compile to slots, and every kind of slot renders with every kind of value."""

import random
import re

import pytest

from encyclopedia.markdown.links import build_relative_url
from encyclopedia.model.markup import (
    BrokenLink,
    CitationView,
    Embed,
    ExampleView,
    FileLink,
    InertSlot,
    PageLink,
    ResolvedMarkup,
    WebLink,
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("[[ a/b #Part| label ]]", ("wiki", "a/b", "Part", 1, 1, 22)),
        ("x [[#^id]]", ("wiki", "", "^id", 1, 3, 8)),
        (r"[[a#The $\beta$ case]]", ("wiki", "a", "The β case", 1, 1, 22)),
        ("> - x\n>\t![[a.png|30]]", ("embed", "a.png", "", 2, 3, 13)),
        ("[*x*](<a%20b.md?q=1#c%20d>)", ("link", "a b.md", "c d", 1, 1, 27)),
        ("x [y]\n\n[y]: ../z", ("link", "../z", "", 1, 3, 3)),
        ("- [ ] ![x](a.png)", ("image", "a.png", "", 1, 7, 11)),
        ('<div>\n  <a href="#top">x</a>\n</div>', ("link", "", "top", 2, 3, 15)),
        ("|a|a|\n|-|-|\n|a| a `` r/a.md:1 ``|", ("code", "r/a.md:1", "", 3, 10, 8)),
        ("> [!note] A [[b]]", ("wiki", "b", "", 1, 13, 5)),
        ("x^[see\n[[b]]]", ("wiki", "b", "", 2, 1, 5)),
        ("x\n\n```example\nk = 1\n```", ("example", "k = 1\n", "", 4, 1, 5)),
    ],
)
def test_slot_has_target_and_source_position(render, source, expected):
    (actual,) = render(source).compiled.slots
    assert (actual.kind, actual.target, actual.fragment, actual.line, actual.column, actual.length) == expected


@pytest.mark.parametrize("source", ["[[1, 2], [3, 4]]", "[[]]", "`[[a]]`", r"\[[a]]", "[[1]](https://a.org)", "`ab`"])
def test_plain_text_creates_no_slots(render, source):
    assert render(source).compiled.slots == ()


def test_link_slot_stores_surrounding_sentence(render):
    slots = render("First. See e.g. [[a|this]] for $x$. Last.\n\n- [[b]].").compiled.slots
    assert [slot.sentence for slot in slots] == ["See e.g. this for x.", ""]


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ("[[gain]]", "gain"),
        ("[[Net gain#Use]]", "Net gain › Use"),
        ("[[#Use]]", "Use"),
        ("[[net-gain]]", "Title"),
        ("[[a/gain#Use]]", "Title › Use"),
        ("[[a/gain|the *gain*]]", "the gain"),
    ],
)
def test_wikilink_label_comes_from_source_or_page_title(render, source, label):
    assert render(source).plain == label


@pytest.mark.parametrize(
    ("source", "value", "html", "markdown"),
    [
        (
            "[[t|x]]",
            PageLink("a b/ü", "T", "c-plus", "c"),
            '<a href="../a%20b/%C3%BC.html#c-plus" class="internal">x</a>',
            "[x](../a%20b/%C3%BC.md#c)",
        ),
        ("[[t]]", FileLink("f (1).pdf"), '<a href="../f%20%281%29.pdf">t</a>', "[t](../f%20%281%29.pdf)"),
        ("[x](t)", WebLink("https://a.org/?a&b"), '<a href="https://a.org/?a&amp;b">x</a>', "[x](https://a.org/?a&b)"),
        ("[*x*](t)", InertSlot(), "<em>x</em>", "*x*"),
        ("![[t]]", BrokenLink(), '<span class="dead-link" title="This link leads nowhere">t</span>', "t"),
        ("![[t]]", PageLink("t", "T"), '<a href="../t.html" class="internal">t</a>', "[t](../t.md)"),
        ("![[t]]", FileLink("t.pdf"), '<a href="../t.pdf">t</a>', "[t](../t.pdf)"),
        ("![a<b](t)", FileLink("t.png"), '<img src="../t.png" alt="a&lt;b" loading="lazy">', r"![a\<b](../t.png)"),
        ("![x](t)", InertSlot(), "x", "x"),
        (
            "![[t|x|30x20]]",
            FileLink("t.png"),
            *['<img src="../t.png" alt="x" width="30" height="20" loading="lazy">'] * 2,
        ),
        (
            "![[t]]",
            FileLink("t.mp3"),
            '<audio controls preload="metadata" src="../t.mp3"><a href="../t.mp3">t</a></audio>',
            "[t](../t.mp3)",
        ),
    ],
)
def test_slot_values_render_in_html_and_markdown(render, source, value, html, markdown):
    result = render(source, {"t": value}, "inline")
    assert (result.html, result.markdown) == (html, markdown)


def test_citation_inside_link_creates_no_nested_link(render):
    result = render("`r/a` [`r/a`](https://b.org)", {"r/a": CitationView("a", "https://a.org")}, "field")
    assert result.html == '(cite a https://a.org) <a href="https://b.org"><code>r/a</code></a>'


def test_example_keeps_list_indent(render):
    result = render("> - ```example\n>   k\n>   ```", {"k\n": ExampleView(ResolvedMarkup(b""), None)}, prefix="p:")
    assert result.markdown == "> - example p:example0:\n>   checked"


NOTE = "# Note\n\nIntro.\n\n## One\n\nFirst[^a] [[x]].\n\n### Deep\n\n- item ^b\n\n"
NOTE += "## Two\n\n|h|\n|-|\n^t\n\n[^a]: Aside [[y]]."


@pytest.mark.parametrize(
    ("anchor", "expected"),
    [("one", "One\nFirst x.\nDeep\nitem\nAside y."), ("p:deep", "Deep\nitem"), ("block-b", "item"), ("block-t", "h")],
)
def test_embed_renders_section_with_its_footnotes(render, anchor, expected):
    assert render("![[n]]", {"n": Embed(PageLink("n", "Note", anchor), render(NOTE).resolved)}).plain == expected


def test_anchor_has_slot_range_of_its_section(render):
    anchors = [(anchor.text, anchor.first_slot, anchor.end_slot) for anchor in render(NOTE).compiled.anchors]
    assert anchors == [("Note", 0, 2), ("One", 0, 2), ("Deep", 2, 2), ("^b", 2, 2), ("Two", 2, 2), ("^t", 2, 2)]


def test_nested_embeds_split_paragraphs_and_have_unique_ids(render):
    inner = Embed(PageLink("n", "Note"), render(NOTE).resolved)
    middle = Embed(PageLink("m", "Middle"), render("![[n]]", {"n": inner}).resolved)
    html = render("## One\n\nSee ![[n]] and ![m](m)", {"n": inner, "m": middle}, prefix="p:").html
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids)) and all(name.startswith("p:") for name in ids)
    assert set(re.findall(r'href="#([^"]*)"', html)) <= set(ids)
    assert html.count('<div class="embed">') == 3 and html.count("<h2") == 1
    assert not re.search(r"<p>(?:(?!</p>).)*<div|<p></p>", html, re.S)


def test_embed_keeps_list_indent_in_markdown(render):
    embed = Embed(PageLink("n", "Note"), render("a\n\nb").resolved)
    lines = render("1. ![[n]]\n2. c", {"n": embed}).markdown.split("\n")
    assert [line.rstrip() for line in lines] == [
        "1. > a",
        "   >",
        "   > b",
        "   >",
        "   > From [Note](../n.md)",
        "2. c",
    ]


def test_embed_in_inline_context_becomes_link(render):
    embed = Embed(PageLink("n", "Note"), render("a").resolved)
    assert render("*![[n]]*", {"n": embed}).html == '<p><em><a href="../n.html" class="internal">n</a></em></p>'


def test_relative_urls_are_percent_encoded():
    assert build_relative_url("../", "c#/100% a:b?", ".html", "ε") == "../c%23/100%25%20a%3Ab%3F.html#%CE%B5"


def test_wikilinks_are_found_in_any_container(render):
    rng = random.Random(3)
    templates = [
        "{}",
        "## {}",
        "> x\n> {}",
        "- x\n\t- {}",
        "|h|\n|-|\n| {} |",
        "> [!tip] {}",
        "x[^n]\n\n[^n]: {}",
        "*{}*",
    ]
    for _ in range(400):
        links = []
        for _ in range(rng.randint(1, 3)):
            target, fragment = rng.choice(["a", "a b/ç", "C++", "x_y_z", "v1.2 (old)"]), rng.choice(["", "A b", "^i"])
            label = rng.choice(["", "|x", r"\|x", "|$a_1$ *b*", "|a [b] c"])
            links.append((target, fragment, f"[[{target}{fragment and '#'}{fragment}{label}]]"))
        source = rng.choice(templates).format(rng.choice([" ", ", $5 ", " `a|b` "]).join(link[2] for link in links))
        lines = source.split("\n")
        slots = render(source).compiled.slots
        assert [
            (slot.target, slot.fragment, lines[slot.line - 1][slot.column - 1 :][: slot.length]) for slot in slots
        ] == links, source
