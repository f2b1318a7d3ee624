"""Mermaid diagrams in text that an entry selects from a Markdown book."""

import re
from importlib.util import find_spec

import pytest
from books.latex_helpers import format_document
from books.markdown_helpers import create_jupyter_book, create_quarto_book
from harness import require_dependency

SOURCE = "graph LR\n  %% zsecret\n  Train --> Test\n"
QUARTO_TEXT = f"::: {{#def-split}}\nA split.\n\n```{{mermaid}}\n%%| fig-width: 6\n{SOURCE}```\n:::"
MYST_TEXT = f"````{{prf:definition}}\n:label: def-split\nA split.\n\n```{{mermaid}}\n:align: center\n{SOURCE}```\n````"
NESTED_TEXT = QUARTO_TEXT.replace("```{", "::: callout-note\n```{").replace("```\n:::", "```\n:::\n:::")
MDBOOK_TEXTS = {
    "book.toml": "",
    "src/SUMMARY.md": "- [Glossary](glossary.md)\n",
    "src/glossary.md": f"# Glossary\n\n### split\n\nA split.\n\n```mermaid\n{SOURCE}```\n",
}


def write_book(project, texts, selector='statements = "def-split"'):
    require_dependency(find_spec("merman"), "merman is not installed")
    for path, text in texts.items():
        project.write_file(path, text)
    settings = f'[book]\nsource = "{next(iter(texts))}"\n'
    project.write_file("entries.toml", f'{settings}[[entry]]\nid = "split"\ntitle = "split"\n{selector}\n')


@pytest.mark.parametrize(
    ("texts", "selector"),
    [
        (create_quarto_book(QUARTO_TEXT), 'statements = "def-split"'),
        (create_quarto_book(NESTED_TEXT), 'statements = "def-split"'),
        (create_jupyter_book(MYST_TEXT), 'statements = "def-split"'),
        (MDBOOK_TEXTS, 'glossary = "split"'),
    ],
    ids=["quarto", "quarto-callout", "myst", "mdbook"],
)
def test_selected_diagram_is_drawn_without_comments(project, texts, selector):
    write_book(project, texts, selector)
    project.run_command("build")
    assert 'aria-label="Train; Test"' in project.read_file("site/split.html")
    assert "```mermaid\n" in project.read_file("site/split.md")
    assert project.find_output_files_containing("zsecret") == project.find_output_files_containing("fig-width") == []
    assert project.collect_diagnostic_codes() == []


@pytest.mark.parametrize("option", ["file: split.mmd", "eval: false"])
def test_diagram_that_is_not_inline_links_to_the_book(project, option):
    write_book(project, create_quarto_book(QUARTO_TEXT.replace("fig-width: 6", option)))
    assert "Diagram: see the book." in project.build_and_read_page("split").text


@pytest.mark.parametrize(("old", "new", "expected"), [("Test", "Tune", "suspect"), ("zsecret", "zother", "current")])
def test_review_covers_the_diagram_but_not_its_comments(project, old, new, expected):
    write_book(project, create_quarto_book(QUARTO_TEXT))
    project.commit_all()
    project.run_command("review", "split", "--by", "Test")
    project.replace_in_file("a.qmd", old, new)
    assert project.get_page_status("split")["review"] == expected


def test_review_of_a_page_that_only_linked_to_the_diagram_stays_current(project):
    write_book(project, create_quarto_book(QUARTO_TEXT.replace("fig-width: 6", "file: split.mmd")))
    project.commit_all()
    project.run_command("review", "split", "--by", "Test")
    project.write_file("a.qmd", re.sub("file: .*", "fig-width: 6", project.read_file("a.qmd")))
    assert project.get_page_status("split")["review"] == "current"


def replace_diagram(text, info):
    return re.sub(r"```\{?mermaid.*?```", f"```{info}\na -> b // zsecret\n```", text, flags=re.S)


@pytest.mark.parametrize("info", ["dot", "{dot}", "{.dot}", "{graphviz}", "dot process"])
@pytest.mark.parametrize("book_format", ["quarto", "myst", "mdbook"])
def test_other_diagram_language_publishes_no_comment(project, book_format, info):
    if book_format == "mdbook":
        texts = {path: replace_diagram(text, info) for path, text in MDBOOK_TEXTS.items()}
        write_book(project, texts, 'glossary = "split"')
    elif book_format == "myst":
        write_book(project, create_jupyter_book(replace_diagram(MYST_TEXT, info)))
    else:
        write_book(project, create_quarto_book(replace_diagram(QUARTO_TEXT, info)))
    assert "A split." in project.build_and_read_page("split").text
    assert project.find_output_files_containing("zsecret") == []


def test_listing_of_a_diagram_keeps_its_comments(project):
    write_book(project, create_jupyter_book(replace_diagram(MYST_TEXT, "{code-block} dot")))
    assert "// zsecret" in project.build_and_read_page("split").text


def test_latex_listing_of_a_diagram_keeps_its_comments(project):
    listing = "\\begin{minted}{dot}\na -> b // zlisted\n\\end{minted}\n"
    body = f"\\chapter{{A}}\\begin{{definition}}\\label{{def-split}}\n{listing}\\end{{definition}}"
    write_book(project, {"main.tex": format_document(body, r"\newtheorem{definition}{Definition}")})
    assert "// zlisted" in project.build_and_read_page("split").text
