"""The optimized sandbox renders what Jinja's stock sandbox renders, regardless of earlier pages."""

from pathlib import Path

import pytest
from jinja2 import DictLoader
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from encyclopedia.diagnostics import TemplateRenderError
from encyclopedia.markdown.compiler import compile_markup
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import PageLink, ResolvedMarkup
from encyclopedia.model.views import SiteView
from encyclopedia.read.theme import read_theme
from encyclopedia.read.words import read_word_catalog
from encyclopedia.render.jinja_sandbox import TemplateSandbox
from encyclopedia.render.theme import Theme

SPECIMEN_DIRECTORY = Path(__file__).parent / "browser" / "specimen"
SITE = SiteView("Site", "", "", "en", "", (), (), words=read_word_catalog(SPECIMEN_DIRECTORY, "en", []))
SHARED_TEMPLATES = {
    "base": "<{% block a %}A{{ text }}{% block b %}B{% endblock %}{% endblock %}>",
    "middle": '{% extends "base" %}{% block b %}({{ super() }}){% endblock %}',
    "parts": '{% set word = "w" %}{% macro two(a, b="<") %}<{{ a }}{{ b }}>{% endmacro %}',
}


class StockSandbox(SandboxedEnvironment):
    """Jinja's unmodified sandbox, plus the two methods that `Theme` calls."""

    def __init__(self, *, bytecode_cache, **options):
        """Ignore `bytecode_cache`, which holds the output of the optimized code generator."""
        super().__init__(**options)

    def call_macro(self, macro, arguments, as_html):
        return macro(*arguments) if as_html else str(macro(*arguments))

    def clear_imported_modules(self):
        self.cache.clear()


def compile_field(source):
    return ResolvedMarkup(compile_markup(source, (), "field").body)


@pytest.mark.parametrize("autoescape", [True, False])
@pytest.mark.parametrize(
    "source",
    [
        "{{ text }}{{ markup }}{{ text }}{{ 1 }}{{ true }}{{ 1.0 }}{{ none }}{{ [text] }}{{ text if false }}",
        "{% for character in text %}{{ character }}{% endfor %}",
        '{% extends "middle" %}{% block b %}[{{ super() }}{{ super.super() }}]{% endblock %}',
        '{% block a %}{{ text }}{% include "base" without context %}{% endblock %}{{ self.a() }}',
        '{% import "parts" as p %}{{ p.word }}{{ p.two(text, markup) }}{{ p.two(1) }}{{ p.two(b=2, a=1) }}{{ p.no }}',
        "{% macro m(a) %}<{{ a }}{{ varargs }}{% endmacro %}{{ m(1) }}{{ m(1, 2) }}",
        "{% macro m(a) %}<{{ a }}{{ kwargs }}{% endmacro %}{{ m(1) }}{{ m(1, b=2) }}",
        "{% macro m(a) %}<{{ caller() if caller else a }}{% endmacro %}{{ m(1) }}{% call m(1) %}>{% endcall %}",
        "{% macro m(a) %}<{{ a }}{% endmacro %}{% autoescape false %}{{ m(text)|e }}{{ text }}{% endautoescape %}",
        '{% for item in [site, {"title": text}, site, 1] %}{{ item.title }}{{ item.__class__ }}{% endfor %}',
    ],
)
def test_template_output_matches_stock_sandbox(source, autoescape):
    values = {"text": "<a&'\">", "markup": Markup("<a&'\">"), "site": SITE}
    actual, expected = (
        sandbox_class(loader=DictLoader(SHARED_TEMPLATES), autoescape=autoescape).from_string(source).render(values)
        for sandbox_class in (TemplateSandbox, SandboxedEnvironment)
    )
    assert actual == expected


def test_theme_output_matches_stock_sandbox(project, tmp_path_factory, monkeypatch):
    for file in filter(Path.is_file, SPECIMEN_DIRECTORY.rglob("*")):
        project.write_file(file.relative_to(SPECIMEN_DIRECTORY), file.read_bytes())
    project.write_file(".gitignore", "lab\n")
    project.commit_all("lab")
    calls = []
    render_template = Theme.render_template

    def record_call(theme, template, root_path, **variables):
        output = render_template(theme, template, root_path, **variables)
        calls.append((theme, template, root_path, variables, output))
        return output

    with monkeypatch.context() as patch:
        patch.setattr(Theme, "render_template", record_call)
        project.run_command("build")
    assert {(theme.output_format, template) for theme, template, *_ in calls} >= {
        *(("html", template) for template in ("entry", "page", "all")),
        *(("markdown", template) for template in ("entry", "page")),
    }
    templates = read_theme(tmp_path_factory.mktemp("no-overrides"), [])[0]
    stock_themes = {theme: Theme(templates, theme.site, theme.output_format, StockSandbox) for theme, *_ in calls}
    # Sorted by root path, because the stock sandbox recompiles its templates whenever that changes.
    for theme, template, root_path, variables, actual in sorted(calls, key=lambda call: call[2]):
        assert actual == stock_themes[theme].render_template(template, root_path, **variables)


@pytest.mark.parametrize(("output", "suffix"), [("html", "html"), ("markdown", "md")])
def test_page_output_is_independent_of_earlier_pages(tmp_path, output, suffix):
    templates = read_theme(tmp_path, [])[0]
    templates[f"{output}/page.{suffix}"] = f'{{% import "{output}/parts.{suffix}" as p %}}{{{{ p.group(group) }}}}'
    plain = ItemView("ledger", text=compile_field("*Plain*."), page=PageLink("other", "Other"))
    with_footnote, claim = (
        ItemView("errata", text=compile_field("Noted.^[Here.]")),
        ItemView("invariance", verdict="proved"),
    )
    pages = [
        ("", GroupView("", (with_footnote, plain, claim))),
        ("", GroupView("", (plain, with_footnote))),
        ("../", GroupView("Proved", (plain, plain, with_footnote, claim))),
    ]
    expected = [Theme(templates, SITE, output).render_template("page", root, group=group) for root, group in pages]
    assert all(f"text{number}" in page for number, page in enumerate(expected, 1))
    shared_theme = Theme(templates, SITE, output)
    assert [shared_theme.render_template("page", root, group=group) for root, group in pages * 2] == expected * 2


def test_reused_filter_calls_a_macro_and_rejects_other_callables():
    macro = "{% macro m(a) %}{{ a }}{% endmacro %}"
    templates = {
        "html/page.html": macro
        + '{% for a in ["<", "<"|safe, 1, true, 1.0, range(2)] %}{{ m|reused(a) }} {% endfor %}',
        "html/entry.html": "\n{{ range|reused(1) }}",
    }
    theme = Theme(templates, SITE, "html")
    assert theme.render_template("page", "") == "&lt; < 1 True 1.0 range(0, 2) "
    with pytest.raises(TemplateRenderError) as error:
        theme.render_template("entry", "")
    assert (error.value.problem.location.line, error.value.problem.message) == (2, "only a macro can be reused")


def test_imported_template_variables_follow_page_depth(project):
    project.write_file("entries.toml", "")
    project.write_file("notes/a.md", "One.")
    project.write_file("notes/deep/b.md", "Two.")
    project.write_file("templates/html/mine.html", '{% set home = "index"|href %}')
    project.write_file("templates/html/page.html", '{% import "html/mine.html" as mine %}{{ mine.home }}')
    project.run_command("build")
    assert (project.read_file("site/a.html"), project.read_file("site/deep/b.html")) == ("index.html", "../index.html")
