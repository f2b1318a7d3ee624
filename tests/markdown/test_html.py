"""Raw HTML is sanitized, and cannot affect anything outside its container."""

import random
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from encyclopedia.markdown.compiler import compile_markup
from encyclopedia.markdown.slot_renderer import render_plain_text
from encyclopedia.model.markup import ResolvedMarkup


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("H<sub>2</sub>O <KBD>q</KBD><br/>", "H<sub>2</sub>O <kbd>q</kbd><br>"),
        (
            "ssh <user>@host, <table>, Vec<U>, a<b and c>d",
            "ssh &lt;user&gt;@host, &lt;table&gt;, Vec&lt;U&gt;, a&lt;b and c&gt;d",
        ),
        ("a </div></td> <li>b", "a  b"),
        ("*a <b>b* c</b>", "<em>a <b>b</b></em> c"),
        ('a <font color="red" class="x">b</font>', 'a <span style="color:red">b</span>'),
        ('<div align="center">\n\n*a*', '<div style="text-align:center">\n<p><em>a</em></p>\n</div>'),
        ("<h1>a</h1>", "<h4>a</h4>"),
    ],
)
def test_safe_html_is_preserved_and_normalized(render, source, html):
    result = render(source, mode="field")
    assert (result.html, result.problems) == (html, [])


@pytest.mark.parametrize(
    "source",
    [
        "<script>attack()</script>",
        "<style>\n\nattack {}\n</style>",
        'a <iframe src="https://attack.org"></iframe>',
        'a <img src="https://a.org/b.png" onerror="attack()">',
        "[a](javascript:attack())",
        "[a](<JAVA\tSCRIPT:attack()>)",
        "![a](data:text/html,attack)",
        '<a href="&#106;avascript:attack()">a</a>',
        '<span style="background:url(attack)">a</span>',
        '<svg onload="attack()"><circle/></svg>',
    ],
)
def test_unsafe_html_is_removed_and_reported(render, source):
    result = render(source)
    assert [code for code, _, _ in result.problems] == ["unsafe-html"]
    assert "attack" not in result.html + result.markdown + result.plain


@pytest.mark.parametrize("start", ["</b><p>", "</i><b>\n", "<dd>\n```\n\n", "![a|30](https://a.org/b.png)\n"])
def test_paragraph_does_not_become_html_block_in_markdown_output(render, start):
    assert "<code>&lt;script&gt;</code>" in MarkdownIt().render(render(start + "`<script>`</b>").markdown)


def test_html_id_becomes_prefixed_anchor(render):
    result = render('a <a name="here"></a>\n\n## Here', prefix="p:")
    assert [(anchor.text, anchor.id) for anchor in result.compiled.anchors] == [("here", "here"), ("Here", "here-1")]
    assert 'id="p:here"' in result.html and 'id="p:here"' in result.markdown


class HtmlValidator(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.open_tags, self.nesting_errors, self.unsafe_tags = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag == "script" or "onerror" in attributes or (attributes.get("href") or "").startswith("javascript:"):
            self.unsafe_tags.append(tag)
        if (tag in ("div", "p", "ul", "table", "details") and "p" in self.open_tags) or (
            tag == "a" and "a" in self.open_tags
        ):
            self.nesting_errors.append(tag)
        if tag not in ("br", "hr", "img", "input"):
            self.open_tags.append(tag)

    def handle_endtag(self, tag):
        if not self.open_tags or self.open_tags.pop() != tag:
            self.nesting_errors.append("/" + tag)


def test_random_html_and_markdown_gives_well_nested_safe_output(render):
    rng = random.Random(7)
    atoms = [f"<{slash}{name}>" for name in ("b", "div", "p", "ul", "li", "table", "tr", "td") for slash in ("", "/")]
    atoms += ["<script>", "</script>", "script>", "<", '<a href="x">', "</a>", "<img src=x onerror=y>", "[[a]]", "["]
    atoms += ["]", "(javascript:x)", "*", "==", "`", "$", "\\", "a", " ", "\n", "\n\n", "\n- ", "\n> ", "\n|a|\n|-|\n"]
    permissive_parser = MarkdownIt().enable("table")
    permissive_parser.validateLink = lambda url: True
    for _ in range(2000):
        source = "".join(rng.choices(atoms, k=rng.randint(1, 14)))
        result = render(source)
        validator = HtmlValidator(result.html)
        assert (
            validator.open_tags
            == validator.nesting_errors
            == validator.unsafe_tags
            == HtmlValidator(permissive_parser.render(result.markdown)).unsafe_tags
            == []
        ), source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("10<sup>3</sup> or 2<sup>-1</sup> of H<sub>2</sub>O", "10³ or 2⁻¹ of H₂O"),
        ("x<sup>n+*k*</sup>y<sub></sub>", "x^(n+k)y"),
        ("Now ~~0.9~~ <del>0.8</del> <s>[a](https://example.org)</s> 0.7", "Now ~~0.9~~ ~~0.8~~ ~~a~~ 0.7"),
    ],
)
def test_plain_text_marks_superscript_subscript_and_strikethrough(source, expected):
    compiled = compile_markup(f"# {source}\n\n{source}\n", (), "article")
    assert (compiled.title, compiled.summary) == (expected, expected)


def test_heading_with_superscript_has_github_markdown_id():
    (anchor,) = compile_markup("## 10<sup>3</sup> x<sub>i</sub>\n", (), "article").anchors
    assert (anchor.text, anchor.markdown_id) == ("10³ x_(i)", "103-xi")


def test_plain_text_replaces_display_formula_with_ellipsis():
    compiled = compile_markup("It is $$x$$ here.\n\n$$\ny\n$$\n\nSo.", (), "field")
    assert compiled.summary == "It is … here."
    assert " ".join(render_plain_text(ResolvedMarkup(compiled.body)).split()) == "It is … here. … So."
