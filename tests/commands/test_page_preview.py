"""The open pages that `serve` renders after the check, before the site is rebuilt."""

import subprocess
import sys

import pytest
from harness import format_entry_toml

from encyclopedia import generate
from encyclopedia.commands.serve.page_preview import PagePreviewRenderer
from encyclopedia.commands.workspace import Workspace
from tests.books.latex_helpers import THEOREMS, format_document

BOOK_SETTINGS = '[site]\ntitle = "Site"\n[repos]\nbook = "."\n[book]\nrepo = "book"\nsource = "main.tex"\n'
CHAPTER = "\\chapter{One}\n\\begin{definition}\\label{d}A widget is small.\\end{definition}\n"


@pytest.fixture
def edit_and_preview(project):
    """Return a function that replaces text in the file at `path`, and renders the previews of some pages."""
    project.write_file("entries.toml", BOOK_SETTINGS + format_entry_toml("a", 'statements = "d"'))
    project.write_file("main.tex", format_document(CHAPTER, THEOREMS))
    workspace = Workspace(project.root)
    checked_project = workspace.load_project()
    renderer = PagePreviewRenderer(checked_project, generate.plan_site(checked_project))

    def edit_and_render(path, old_text, new_text):
        assert old_text in project.read_file(path)
        project.write_file(path, project.read_file(path).replace(old_text, new_text))
        return renderer.render_pages(workspace.load_project(), ["a.html", "index.html", ""])

    return edit_and_render


@pytest.mark.parametrize(
    ("path", "old_text", "new_text"),
    [("main.tex", "small", "okapi"), ("entries.toml", "statements =", 'conditions = ["okapi"]\nstatements =')],
)
def test_preview_equals_built_page(project, edit_and_preview, path, old_text, new_text):
    pages = edit_and_preview(path, old_text, new_text)
    project.run_command("build")
    assert pages == {"a.html": project.read_output_files()["a.html"]}
    assert b"okapi" in pages["a.html"]


@pytest.mark.parametrize(
    ("old_text", "new_text"),
    [('"Site"', '"Other"'), ("statements =", "no_such_key = 1\nstatements ="), ("[book]", "[book")],
)
def test_no_preview_after_error_or_change_of_settings(edit_and_preview, old_text, new_text):
    assert edit_and_preview("entries.toml", old_text, new_text) == {}


def test_warm_up_imports_the_parsers_that_a_cached_build_does_not(project, edit_and_preview):
    script = """
import sys
from encyclopedia.commands.serve.warm_up import warm_up_parsers
from encyclopedia.commands.workspace import Workspace
Workspace(".").load_project()
names = ["encyclopedia.read.books.latex.interpreter", "encyclopedia.read.books.quarto.reader"]
print(*(name in sys.modules for name in names))
warm_up_parsers(())
print(*(name in sys.modules for name in names))
"""
    project.run_command("build")
    output = subprocess.check_output([sys.executable, "-c", script], cwd=project.root, text=True)
    assert output.splitlines() == ["False False", "True False"]
