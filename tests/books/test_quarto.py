"""The reader of Quarto books. The expected anchors and numbers are those that Quarto 1.9 publishes."""

import pytest
from books.markdown_helpers import (
    create_quarto_book,
    format_markup,
    get_labels,
    get_numbers,
    get_terms,
    get_text,
    list_problems,
    open_book,
    read_book,
)

CONFIG = """project: {type: book}
book:
  title: Chance
  site-url: https://example.org/b
  chapters:
    - index.qmd
    - part: part.qmd
      chapters: [one.qmd, {href: text/two.qmd}]
    - "---"
  appendices: [tables.qmd]
bibliography: [refs.bib, other.json]
"""


def read_statement(project, body, config="", **options):
    return get_labels(read_book(project, create_quarto_book(f"::: {{#thm-a}}\n{body}\n:::", config), **options))[
        "thm-a"
    ]


def test_configuration_gives_the_chapters_and_their_numbers(project):
    texts = {
        "book/_quarto.yml": CONFIG,
        "book/index.qmd": "# Preface {.unnumbered}\n\n$$a$$ {#eq-a}\n",
        "book/part.qmd": "# Basics\n",
        "book/one.qmd": "# One {#sec-one}\n",
        "book/text/two.qmd": "---\ntitle: The *second*\nbibliography: two.bib\n---\n\n## After @sec-one\n",
        "book/tables.qmd": "# Tables\n\n$$b$$ {#eq-b}\n",
    }
    book = read_book(project, texts)
    assert (book.title, book.url_template, book.problems) == ("Chance", "https://example.org/b/{path}.html", ())
    assert book.bibliography_paths == ("book/refs.bib", "book/text/two.bib")
    assert [(chapter.page, chapter.kind_title, chapter.number, chapter.title) for chapter in book.chapters] == [
        ("index", "", "", "Preface"),
        ("part", "", "", "Basics"),
        ("one", "Chapter", "1", "One"),
        ("text/two", "Chapter", "2", "The second"),
        ("tables", "Appendix", "A", "Tables"),
    ]
    assert get_numbers(book) == {"eq-a": "1", "sec-one": "1", "eq-b": "A.1"}
    heading = book.chapters[3].section_headings[1]
    assert (heading.title, heading.anchor, heading.number, heading.line) == (
        "After Chapter 1",
        "after-sec-one",
        "2.1",
        6,
    )


def test_sections_have_pandocs_anchors_and_numbers(project):
    text = """## Héllo, `code` & $x^2$ 3.5 -- it's {.wide}

### Sub {#sec-sub}

#### Deep {#sec-deep}

## 2 Skip {-}

### Under

::: {.panel-tabset}
## Tab
:::

::: callout-note
## Same
:::

## Same

Text
## is no heading
"""
    book = read_book(project, create_quarto_book(text, "format: {html: {number-depth: 3}}"))
    assert [(heading.anchor, heading.number) for heading in book.chapters[0].section_headings[1:]] == [
        ("héllo-code-x2-3.5-its", "1.1"),
        ("sec-sub", "1.1.1"),
        ("skip", ""),
        ("under", "1.1.2"),
        ("same-1", "1.2"),
    ]
    assert get_numbers(book) == {"sec-sub": "1.1.1", "sec-deep": ""}


def test_each_kind_of_block_has_its_own_counter(project):
    text = """:::: {#def-outer}
::: {#def-inner}
x
:::
::::

::: {.content-visible when-format="pdf"}
::: {#thm-print}
x
:::
:::

::: {.hidden}
::: {#thm-counted}
x
:::
:::

::: {#thm-a}
x
:::

::: {#fig-panel}
![Left](a.png){#fig-left}

Both
:::

```{r fig-header, echo=FALSE}
plot(1)
```

```{r}
#| label: fig-skipped
#| eval: false
```

```{python}
#| label: fig-pair
#| fig-cap: [First, Second]
```

| a |
|---|
| b |
: Counts {#tbl-counts}

::: {#nte-a .callout-note}
x
:::
"""
    assert get_numbers(read_book(project, create_quarto_book(text))) == {
        "def-outer": "1.2",
        "def-inner": "1.1",
        "thm-a": "1.2",
        "fig-panel": "1.1",
        "fig-left": "",
        "fig-header": "1.2",
        "fig-pair-1": "1.3",
        "fig-pair-2": "1.4",
        "tbl-counts": "1.1",
        "nte-a": "1.1",
    }


@pytest.mark.parametrize(
    ("config", "expected_number"),
    [("", "1.1"), ("crossref: {chapters: false}", "1"), ("crossref: {thm-labels: roman}", "")],
)
def test_crossref_options_change_the_number(project, config, expected_number):
    assert read_statement(project, "x", config).number == expected_number


def test_statement_has_its_title_lines_and_numbered_display(project):
    label = read_statement(
        project, "## Mean of $X$\n\nSo\n$$\na\n+ b % narwhal\n$$ {#eq-a}\nholds.", "crossref: {thm-title: Satz}"
    )
    assert (label.kind, label.kind_title, label.title, label.line, label.end_line) == (
        "theorem",
        "Satz",
        "Mean of $X$",
        3,
        12,
    )
    assert format_markup(label.markup) == "So\n$$\na\n+ b \\tag{<assigned 1.1>}\n$$\nholds."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@Thm-a, [-@thm-a] and [Result @thm-a]", "<named thm-a>, <number thm-a> and Result <number thm-a>"),
        ("@roe says [see @roe; @doe, p. 3].", r"\citet{roe} says see \cite[p. 3]{roe,doe}."),
        ("Ask a@example.org.", "Ask a@example.org."),
        (
            "[Here](a.qmd#thm-a) and [there](https://example.org/a_b)",
            "<named a.qmd#thm-a Here> and [there](https://example.org/a_b)",
        ),
        ("{{< meta title >}} has {{< var size.pages >}} pages", "Chance has 9 pages"),
        ("H~2~O\\index{water} -- [wet]{.smallcaps}", "H<sub>2</sub>O – wet"),
        ("A[^n]\n\n[^n]: The *note*.", "A^[The *note*.]"),
        ("5 %% 2 == 1 costs $3, \\[sic\\] [[x]]", "5 \\%\\% 2 \\=\\= 1 costs \\$3, &#91;sic] &#91;[x]]"),
        ("(a) One\n\n    More $x$\n(b) Two", "(a) One\n\nMore $x$\n\n(b) Two"),
        ("1. One\n   - Inner\n2. Two", "1. One\n\n   - Inner\n\n2. Two"),
        ("```{r}\n#| label: fig-a\nplot(1)\n```", "<omission figure>"),
        ("```{.python}\nx = 1\n```", "```python\nx = 1\n```"),
        ('::: {.callout-tip title="Hint"}\nText\n:::', "> [!tip] Hint\n> Text"),
        ("| a | b |\n|:--|--:|\n| $x$ | y \\| z |", "| a | b |\n| :-- | --: |\n| $x$ | y \\| z |"),
    ],
)
def test_markup_is_converted(project, source, expected):
    project.write_file("_variables.yml", "size: {pages: 9}")
    label = read_statement(project, source, "  title: Chance")
    assert (format_markup(label.markup), label.problems) == (expected, ())


@pytest.mark.parametrize("source", ["`r nrow(x)`", "`{python} n`", "{{< fa star >}}", "{{< var absent >}}", "\\foo{x}"])
def test_unconverted_markup_is_shown_as_source_with_a_problem(project, source):
    label = read_statement(project, f"First\nthen {source}")
    assert source in label.markup and list_problems(label.problems) == [("unconverted-markup", "a.qmd", 5)]


def test_macros_come_from_the_header_hidden_blocks_and_includes(project):
    header = '<script>MathJax = {tex: {macros: {\n// old: "x",\nvect: ["\\\\mathbf{#1}", 1], P: "Q"}}}</script>'
    text = (
        "{{< include _macros.qmd >}}\n\n$$\\E \\vect{x} \\P\\R$$ {#eq-a}\n\n\\renewcommand{\\E}{F}\n\n$$\\E$$ {#eq-b}"
    )
    texts = create_quarto_book(text, "format: {html: {include-in-header: [{file: head.html}]}}") | {
        "head.html": header,
        "_macros.qmd": "::: {.hidden}\n$$\n\\newcommand{\\E}{\\vect{E}}\n$$\n:::\n",
    }
    book = read_book(project, texts, macros=(("P", "p"), ("R", "r")))
    assert [label.markup for label in get_labels(book).values()] == ["\\mathbf{E} \\mathbf{x} \\P\\R", "F"]
    assert dict(book.macros) == {"E": "F", "vect": "\\mathbf{#1}"}


def test_recursive_macro_is_reported(project):
    label = read_statement(project, "\\newcommand{\\loop}{\\loop x}\n\n$\\loop$")
    assert label.markup == "$\\loop$" and list_problems(label.problems) == [("unconverted-markup", "a.qmd", 6)]


def test_nested_include_is_relative_to_the_chapter_and_keeps_its_lines(project):
    texts = create_quarto_book("{{< include parts/_b.qmd >}}\n\n$$z$$ {#eq-z}") | {
        "parts/_b.qmd": "---\nnote: x\n---\n<!-- a\nb -->\n## Included\n{{< include parts/_c.qmd >}}\n",
        "parts/_c.qmd": "\n$$c$$ {#eq-c}\n",
    }
    book = read_book(project, texts)
    assert [(label.path, label.line, label.number) for label in get_labels(book).values()] == [
        ("parts/_c.qmd", 2, "1.1"),
        ("a.qmd", 5, "1.2"),
    ]
    heading = book.chapters[0].section_headings[1]
    assert (heading.path, heading.line, book.problems) == ("parts/_b.qmd", 6, ())


def test_term_commands_mark_terms_and_their_text_is_prose(project):
    text = """A `r index("base rate", aside = TRUE)` is `r pkg::ref("Task")`, namely

$$p$$

for all.

The [odds]{.term}, the {{< gloss "log odds" >}} and the <dfn>risk</dfn> are **not** equal.

::: {#def-a}
## Variance
The **variance**, or **second moment**, is **(i)** *small*.
:::
"""
    book = read_book(project, create_quarto_book(text), ("index", "term", "gloss", "**"))
    terms = get_terms(book)
    assert [(name, term.origin, term.label) for name, term in terms.items()] == [
        *((name, "marker", "") for name in ("base rate", "odds", "log odds", "risk")),
        ("Variance", "statement", "def-a"),
        ("second moment", "statement", "def-a"),
    ]
    assert (terms["base rate"].line, terms["base rate"].end_line) == (3, 7)
    assert "A base rate is \ufffc, namely" in get_text(book) and "the log odds and" in get_text(book)


@pytest.mark.parametrize(
    ("config", "expected"),
    [(CONFIG, True), ("project: {type: website}\nwebsite: {title: A}", False), ("[", False), ("- a", False)],
)
def test_only_a_book_is_a_root(project, config, expected):
    reader, files, root_path = open_book(project, {"_quarto.yml": config})
    assert reader.is_book_root(files, root_path) is expected


def test_subfigures_of_a_chunk_have_labels_and_take_no_number(project):
    text = "```{r}\n#| label: fig-a\n#| fig-subcap: [Left, Right]\n```\n\n![B](b.png){#fig-b}"
    numbers = get_numbers(read_book(project, create_quarto_book(text)))
    assert numbers == {"fig-a": "1.1", "fig-a-1": "", "fig-a-2": "", "fig-b": "1.2"}


def test_expression_in_a_formula_is_reported_and_does_not_unbalance_the_delimiters(project):
    text = "::: {#thm-a}\n$n = `r n`$ and\n$$s = `r s`$$\n:::\n\n## Next\n\n$$a$$ {#eq-a}"
    book = read_book(project, create_quarto_book(text))
    label = get_labels(book)["thm-a"]
    assert label.markup == "$n = \\texttt{r n}$ and\n$$\ns = \\texttt{r s}\n$$"
    assert list_problems(label.problems) == [("unconverted-markup", "a.qmd", 4), ("unconverted-markup", "a.qmd", 5)]
    assert get_labels(book)["eq-a"].section_index == 1


def test_index_entry_marks_a_term_only_beside_bold_text(project):
    text = "A **census**\\index{census} of a city\\index{city}.\n\n**Outliers.**\\index{outlier}\n\nThey are far."
    terms = get_terms(read_book(project, create_quarto_book(text), ("index",)))
    assert {name: term.markup for name, term in terms.items()} == {
        "census": "A **census** of a city.",
        "Outliers": "**Outliers.**\n\nThey are far.",
    }


def test_section_with_the_hidden_class_is_numbered_but_not_read(project):
    book = read_book(project, create_quarto_book("## Secret {.hidden}\n\n### Narwhal\n\n## Public {#sec-a}"))
    assert (get_text(book), get_numbers(book)) == ("A\nPublic", {"sec-a": "1.2"})


def test_attributions_and_item_labels_are_not_terms(project):
    axioms = "".join(f"- *Axiom {number}*. Text.\n" for number in range(1, 6))
    text = f"::: {{#def-a}}\n## G. Cantor\nA *well order* satisfies:\n\n{axioms}:::"
    assert list(get_terms(read_book(project, create_quarto_book(text), ("*",)))) == ["well order"]
