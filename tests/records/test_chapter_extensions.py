"""The syntax of Markdown's variants is searched, reported as unread or hidden, and never becomes a title."""

import pytest

from encyclopedia.read.books.chapter import create_chapter
from encyclopedia.read.books.glossary import read_glossary
from encyclopedia.read.books.markdown import read_chapter
from encyclopedia.read.records.headings import read_headings


def list_problems(chapter):
    return [(problem.code, problem.location.line) for problem in chapter.problems]


@pytest.mark.parametrize(
    ("suffix", "source", "line"),
    [
        (".rmd", '```{r child="part.md"}\n```', 3),
        (".rmd", "```{r intro, child = c('a.Rmd')}\n```", 3),
        (".qmd", "```{r}\n#| child: part.qmd\n```", 3),
        (".rmd", "`r knitr::knit_child('part.Rmd')`", 3),
        (".md", "![[part]]", 3),
        (".md", "Text\nand ![[Part 2.1#Lift|lift]].", 4),
        (".md", "![[figure.png]] ![[part.md]]", 3),
        (".md", '--8<-- "part.md"', 3),
        (".md", "--8<--\npart.md\n--8<--", 3),
        (".md", "{% include part.md %}", 3),
        (".md", "> {%- include_relative part.md -%}", 3),
        (".md", "{!part.md!}", 3),
        (".md", "\\input{part}", 3),
        (".md", "Text\n\\include{part}", 4),
        (".qmd", "Text\n{{< include part.qmd >}}", 4),
        (".md", "{{#include part.md}}", 3),
        (".md", "```{include} part.md\n```", 3),
        (".md", ":::{include} part.md\n:::", 3),
        (".mdx", 'import Tabs from "tabs"\nimport Part from "../part.mdx"', 4),
        (".md", '!!! note\n\n    --8<-- "part.md"', 5),
        (".md", "```python\nx = 1\n\nLift is here.", 3),
        (".md", "```python\nx = 1\n\nLift is here.\n\n```python\ny = 2\n```", 3),
        (".qmd", "::: {.content-hidden}\n\nLift is here.", 3),
        (".md", "!!! note\n\n    <!--\n\n    Lift is here.", 5),
    ],
)
def test_unread_text_is_reported_at_its_line(suffix, source, line):
    assert list_problems(read_chapter(f"# A\n\n{source}\n", suffix=suffix)) == [("unread-chapter", line)]


def test_unclosed_comment_in_a_directive_is_reported_at_its_line():
    assert list_problems(read_chapter("# A\n\n```{note}\n<!--\n\nLift is here.\n```\n")) == [("unclosed-comment", 4)]


@pytest.mark.parametrize(
    "source",
    [
        "![[figure.PNG|200]] ![[paper.pdf#page=2]] ![[#Above]] [[part]] \\![[part]]",
        "| A |\n| - |\n| ![[figure.png\\|200]] |",
        "Write `\\input{part}`, `![[part]]` or `{% include part.md %}`.",
        "```latex\n\\input{part}\n```",
        "    \\input{part}",
        "```rust\n{{#include main.rs}}\n```",
        "```{r}\nchild = 1\n```",
        "\\includegraphics{figure}",
        "<!-- ![[part]] -->\n\nText %% \\input{part} %%",
        "{% comment %}\n{% include part.md %}\n{% endcomment %}",
        "::: {.content-hidden}\n{{< include part.qmd >}}\n:::",
        'import Chart from "./chart.js"',
        "-----8<-----",
        "````markdown\n```python\nx = 1\n```\n````",
        "- Item\n\n  ```\n  x\n  ```\n\n> ~~~\n> x\n> ~~~~",
        "    ```python",
    ],
)
def test_ordinary_markdown_is_not_reported(source):
    assert read_chapter(f"# A\n\n{source}\n").problems == ()


@pytest.mark.parametrize(
    ("suffix", "source", "expected"),
    [
        (".md", "```{note}\nLift.\n```", "Lift."),
        (".md", "```{admonition} Gain\n:class: tip\n\nLift.\n```", "Gain\nLift."),
        (".md", "```{figure} a.png\n---\nname: x\n---\nLift.\n```", "Lift."),
        (".md", "````{note}\n```{tip}\n## Lift\n```\n```python\ncode\n```\n````", "Lift"),
        (".md", "> ```{note}\n> Lift.\n> ```", "Lift."),
        (".md", "```{note}\nLift. <!-- secret -->\n% secret\n\n%% secret %%\n```", "Lift."),
        (".rmd", '```{theorem, name="x"}\nLift.\n```', "Lift."),
        (".md", "!!! note\n\n    Lift. <!-- secret -->\n\n        code", "!!! note\nLift."),
        (".md", "??? tip\n    Gain.\n\n    Lift.", "??? tip Gain.\nLift."),
        (".mdx", "Gain.\n\n    Lift. {/* secret */}", "Gain.\nLift."),
        (".md", "!!! note\n\nGain.\n\n    code", "!!! note\nGain."),
        (".md", "```{code-cell}\ncode\n```\n\n```{r}\ncode\n```\n\nLift.", "Lift."),
        (".qmd", "::: {.content-hidden}\n## Secret\n\n::: {.note}\nSecret\n:::\nSecret\n:::\nLift.", "Lift."),
        (".md", "::: content-hidden\n```\n:::\n```\n## Secret\n:::\n\nLift.", "Lift."),
        (".qmd", "Lift[ secret]{.content-hidden}.", "Lift."),
        (".qmd", "```\n::: {.content-hidden}\n```\n\nLift.", "Lift."),
        (".md", "{% comment %}\n## Secret\n{% endcomment %}\n\nLift.", "Lift."),
    ],
)
def test_only_visible_text_is_searched(suffix, source, expected):
    chapter = read_chapter(f"# A\n\n{source}\n", suffix=suffix)
    assert (chapter.section_texts, chapter.problems) == ((f"A\n{expected}",), ())


def test_equation_in_a_directive_keeps_its_line_number():
    ((tag, equation),) = read_chapter("# A\n\n```{note}\n:class: x\n\n$$a \\tag{1}$$\n```\n").tagged_equations
    assert (tag, equation.line, equation.end_line) == ("1", 6, 6)


def test_conditionally_hidden_heading_is_a_section():
    chapter = read_chapter('# A\n\n::: {.content-hidden when-format="pdf"}\n## Web\n:::\n', suffix=".qmd")
    assert [(heading.title, heading.line) for heading in chapter.section_headings] == [("", 1), ("Web", 4)]


def test_hidden_content_is_neither_a_definition_nor_an_erratum_heading():
    text = "# A\n\n**gain.** Public.\n\n::: {.content-hidden}\n## Secret\n\n**lift.** Secret.\n:::\n"
    assert [definition.headword for definition in read_glossary(text, "a.qmd")] == ["gain"]
    assert [heading.text for heading in read_headings(text, "a.qmd")] == ["A"]


@pytest.mark.parametrize(
    ("text", "label", "title", "review_label"),
    [
        ("# Chapter 2.1 Foo", "Chapter 2.1", "Foo", "Chapter 2"),
        ("# Appendix A.1.2: Foo", "Appendix A.1.2", "Foo", "Appendix A"),
        ("# Chapter 2. 10 rules", "Chapter 2", "10 rules", "Chapter 2"),
        ("# (PART) Basics {-}\n\n# Foo", "Foo", "", "(PART) Basics {-}"),
        ("# (PART\\*) Basics {-}\n\n# Foo", "Foo", "", "(PART*) Basics {-}"),
        ("# (APPENDIX) Appendix {-}\n\n# Foo", "Foo", "", "(APPENDIX) Appendix {-}"),
        ("# A [x]{.smallcaps} \\label{foo}", "A x", "", "A [x]{.smallcaps} \\label{foo}"),
        ("# `map`{.r} calls\\index{map} {-}", "map calls", "", "map{.r} calls\\index{map} {-}"),
        ("# The `\\label{x}` command", "The \\label{x} command", "", "The \\label{x} command"),
        ("# The set {a, b} in [0, 1]", "The set {a, b} in [0, 1]", "", "The set {a, b} in [0, 1]"),
        ("::: {.content-hidden}\n# Secret\n:::\n\n# Foo", "Foo", "", "Secret"),
    ],
)
def test_title_omits_markup_and_review_label_is_stable(text, label, title, review_label):
    chapter = create_chapter("intro.qmd", read_chapter(text, suffix=".qmd"))
    assert (chapter.label, chapter.title, chapter.review_label) == (label, title, review_label)


def test_front_matter_title_omits_attributes():
    assert read_chapter('---\ntitle: "A [x]{.smallcaps}"\n---\n\nText.\n').heading == "A x"
