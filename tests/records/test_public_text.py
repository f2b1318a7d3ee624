"""`get_public_lines` removes each format's comments and keeps all other text on its line."""

import random

import pytest

from encyclopedia.read.privacy.public_text import find_unclosed_comment, get_public_lines


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "a <!-- x --> b %%y%%\n", "a b"),
        ("a.md", "a <!-- x\ny\nz --> b\nc\n", "a\n\n b\nc"),
        ("a.md", "%%\nx\n%%\nb\n<!-- y -->", "\n\n\nb\n"),
        ("a.md", "<!--\n```\n-->\na <!-- x -->\nb", "\n\n\na\nb"),
        ("a.md", "$$\nf(x) % three plain words\n+ 5%\n$$\n5 % of $y % z$", "$$\nf(x)\n+ 5%\n$$\n5 % of $y $"),
        ("a.md", "> $$\n> x = 1 % y\n> $$\n\n```math\nx % y\n```", "> $$\n> x = 1\n> $$\n\n```math\nx\n```"),
        ("a.md", "[//]: # (x)\n[a]: #b\n{% comment %}\nx{% endcomment %}c", "\n[a]: #b\n\nc"),
        ("a.md", "````{note}\na <!-- x -->\n```c\n<!-- b -->\n```\n````", "````{note}\na\n```c\n<!-- b -->\n```\n````"),
        ("a.md", "- ~~~admonish\n  a <!-- x -->\n  ~~~", "- ~~~admonish\n  a\n  ~~~"),
        ("a.md", "```{math}\n:label: a\nb % x\n```", "```{math}\n:label: a\nb\n```"),
        (
            "a.md",
            "% x\n```{tip}\n% y\n```\n```{code-cell}\n%time\n```",
            "\n```{tip}\n\n```\n```{code-cell}\n%time\n```",
        ),
        ("a.md", "(target)=\n% x\na", "(target)=\n\na"),
        ("a.md", "% A Pandoc title\na", "% A Pandoc title\na"),
        ("a.puml", "A -> B\r' x\rB -> C", "A -> B\r\rB -> C"),
        ("a.org", "a\r# x\rb", "a\r\rb"),
        ("a.tex", "a % x\rb", "a \rb"),
        ("a.myst", "% x\na", "\na"),
        ("a.Rmd", "```{r}\n5 %% 2\n```\n`r 7 %% 2` <!-- x -->", "```{r}\n5 %% 2\n```\n`r 7 %% 2`"),
        ("a.qmd", "a %%x%%\n5 %% 2 is 1 <!-- y -->\nb", "a\n5 %% 2 is 1\nb"),
        ("a.mdx", "a {/* x\n`y */} b `{/* c */}`\n\n    {/* z */}\n    <!-- z -->", "a\n b `{/* c */}`\n\n\n"),
        ("a.tex", "5\\% a\\\\% x\n95% y\n\\url{a%20b} \\verb|%| % z", "5\\% a\\\\\n95\n\\url{a%20b} \\verb|%|"),
        ("a.tex", "\\begin{verbatim}\n% a\n\\end{verbatim}% x", "\\begin{verbatim}\n% a\n\\end{verbatim}"),
        ("a.tex", "a\n\\begin{comment}\nx\n\\end{comment}\nb", "a\n\n\n\nb"),
        ("a.tex", "a\\iffalse x \\iff \\ifx\\a\\b y\\else y\\fi % \\fi\nz\\fi b", "a\n b"),
        ("a.tex", "\\iffalse x\\else a\\fi\n% \\iffalse\nb", " a\\fi\n\nb"),
        ("a.tex", "a\n\\end{document}\nx\n", "a\n\\end{document}\n"),
        ("a.Rnw", "a % x\n<<>>=\n5 %% 2\n@\nb % y", "a\n<<>>=\n5 %% 2\n@\nb"),
        ("a.bib", "% x\n@misc{a, url={a%20b}, % y\n}\n@Comment{z {z}}", "\n@misc{a, url={a%20b},\n}\n"),
        ("a.html", "<script>'<!--'</script>\n<p>5 %% 2<!-- x\n--></p>", "<script>'<!--'</script>\n<p>5 %% 2\n</p>"),
        ("a.ipynb", '"a <!-- x\\n",\n"y --> b"', '"a\n b"'),
        ("a.rst", ".. x\n   y\n\n   z\n\n.. note:: a\n   b\n.. _c:", "\n\n\n\n\n.. note:: a\n   b\n.. _c:"),
        ("a.org", "# x\n#+title: a\n* COMMENT y\ny\n** y\n* b", "\n#+title: a\n\n\n\n* b"),
        ("a.adoc", "// x\n////\ny\n////\n----\n// a\n----", "\n\n\n\n----\n// a\n----"),
        ("a.typ", "https://a.org // x\n`//` /* y /* y */ y */ b", "https://a.org\n`//`  b"),
    ],
)
def test_comments_are_removed(path, text, expected):
    assert get_public_lines(text, path) == expected.split("\n")
    assert find_unclosed_comment(text, path) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "a = '<!-- b -->' % c  # d %% e %%"),
        ("a.log", "5 % <!-- a"),
        ("md", "%%a%%"),
        ("a.md", "`<!-- a -->` and $95% confidence$\n\n```\n%% b %%\n[//]: # (c)\n```"),
        ("a.tex", "\\let\\ifdraft\\iffalse\na"),
    ],
)
def test_other_text_is_unchanged(path, text):
    assert get_public_lines(text, path) == text.split("\n")


@pytest.mark.parametrize(
    ("path", "opener"),
    [("a.md", "%%"), ("a.qmd", "<!--"), ("a.mdx", "{/*"), ("a.tex", "\\iffalse"), ("a.xml", "<!--")],
)
def test_unclosed_comment_hides_the_rest_and_is_located(path, opener):
    text = f"a\nb {opener} x\n\ny\n"
    assert get_public_lines(text, path) == ["a", "b", "", ""]
    assert find_unclosed_comment(text, path) == 2


@pytest.mark.parametrize(
    ("path", "delimiters"),
    [
        ("a.md", [("<!--", "-->"), ("%%", "%%")]),
        ("a.mdx", [("<!--", "-->"), ("{/*", "*/}")]),
        ("a.tex", [("%", "\n"), ("\\iffalse", "\\fi "), ("\\begin{comment}", "\\end{comment}")]),
    ],
)
def test_words_keep_their_line_numbers(path, delimiters):
    rng = random.Random(1)
    for _ in range(200):
        text = ""
        for index in range(8):
            opener, closer = rng.choice(delimiters)
            body = " SECRET " if closer == "\n" else rng.choice([" SECRET ", "\nSECRET\n\n", "\n```\nSECRET\n"])
            text += f"word{index}" + rng.choice([" ", "\n", "\r\n", "\n\n"]) + opener + body + closer
            text += rng.choice([" ", "\n"])
        expected = [[word for word in line.split() if "word" in word] for line in text.removesuffix("\n").split("\n")]
        assert [line.split() for line in get_public_lines(text, path)] == expected, text
