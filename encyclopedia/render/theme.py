"""Render views through the templates, which are sandboxed because a project may supply its own."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
lazy import traceback

import jinja2
from jinja2.runtime import Macro
from msgspec import msgpack

from encyclopedia.diagnostics import Problem, SourceLocation, TemplateRenderError
from encyclopedia.markdown import escaping, slot_renderer
from encyclopedia.markdown.links import build_relative_url, render_link
from encyclopedia.model.markup import CitationView, ExampleView, PageLink, ResolvedMarkup
from encyclopedia.model.record_words import get_record_translator
from encyclopedia.model.text_direction import has_rtl_characters
from encyclopedia.model.views import SiteView
from encyclopedia.model.words import activate_catalog
from encyclopedia.render import plots
from encyclopedia.render.jinja_sandbox import TemplateSandbox, create_bytecode_cache, escape_html_cached, mark_safe
from encyclopedia.render.markdown_layout import format_list_item
from encyclopedia.render.plots.curves import format_threshold_metrics
from encyclopedia.render.static_words import escape_css_string
from encyclopedia.render.words import create_word_filter
lazy from encyclopedia.render.bidi import mark_text_directions
lazy from encyclopedia.tex import convert_to_portable_tex, render_mathml

# Bounds on the memory of the `reused` filter, in bytes: the total, and an estimate of the overhead of one item.
_MAX_MACRO_OUTPUT_SIZE = 5_000_000
_MACRO_OUTPUT_OVERHEAD = 400
_encode_arguments = msgpack.Encoder().encode
_FILE_SUFFIXES = {"html": ".html", "markdown": ".md"}
# Titles and links recur throughout a site. Formulas and citations are longer, and recur mostly on adjacent pages.
_with_large_cache, _with_small_cache = lru_cache(maxsize=1 << 16), lru_cache(maxsize=1 << 12)
_BIBTEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_"}
    # BibTeX counts braces even after a backslash.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
    | {"|": r"\textbar{}", "\n": " "}
)


class Theme:
    """The templates and filters of one `output_format`, "html" or "markdown". It renders one page at a time.

    `templates` maps template names to their sources. Tests pass a `sandbox_class` to compare with stock Jinja.
    """

    def __init__(
        self,
        templates: Mapping[str, str],
        site: SiteView,
        output_format: str,
        sandbox_class: type[TemplateSandbox] = TemplateSandbox,
    ) -> None:
        self.site, self.output_format = site, output_format
        self._template_names = frozenset(templates)
        self._is_html = output_format == "html"
        self._page_options = slot_renderer.PageRenderOptions("", self._render_citation, self._render_example)
        self._mark_safe: Callable[[str], str] = mark_safe if self._is_html else str
        self._render_slots = slot_renderer.render_html if self._is_html else slot_renderer.render_markdown
        # The number of id prefixes generated for the current page, and the last one that its output contains.
        self._prefix_count = self._last_used_prefix = 0
        # The output of each `reused` call, with the number of prefixes that it generated.
        self._macro_outputs: dict[tuple[Macro, str, type, bytes], tuple[str, int]] = {}
        self._macro_output_size = 0
        self._escape_markdown = _with_large_cache(escaping.escape_markdown)
        # The first argument of these two is the page's root path, which is part of the cache key.
        self._render_link_cached = _with_large_cache(self._render_link_uncached)
        self._render_citation_cached = _with_small_cache(
            lambda _root_path, citation: self._mark_safe(self._render_part("citation", citation))
        )
        self._chrome_cache: dict[tuple[str, str], str] = {}
        self._environment = sandbox_class(
            loader=jinja2.FunctionLoader(lambda name: (templates[name], name, None) if name in templates else None),
            autoescape=self._is_html,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=create_bytecode_cache(output_format),
        )
        self._environment.globals["site"] = site
        # The names of the filters are public: docs/themes.md lists them.
        self._environment.filters.update(
            prose=self._render_markup,
            article=lambda markup: self._render_markup(markup, ""),
            plain=slot_renderer.render_plain_text,
            math=_with_small_cache(self._render_math),
            href=self._build_page_url,
            file=lambda path: build_relative_url(self._page_options.root_path, path, ""),
            link=self._render_link,
            web_link=lambda label, url: render_link(url, label, "", as_html=False) if url else label,
            text=self._escape_markdown,
            code=escaping.format_code_span,
            fence=escaping.format_code_fence,
            cell=escaping.escape_table_cell,
            bullet=format_list_item,
            citation=self._render_citation,
            reused=self._call_macro,
            fragment=lambda name: build_relative_url("", "", "", name),
            chrome=self._render_chrome,
            canonical=lambda address: build_relative_url(site.url, address, ".html"),
            bibtex=lambda text: str(text).translate(_BIBTEX_ESCAPES),
            css=lambda text: mark_safe(escape_css_string(text)),
            picture=self._render_plot,
            word=create_word_filter(site.words, self._is_html),
            translate=get_record_translator(site.words).translate,
            plain_word=site.words.format_word,
            readings=format_threshold_metrics,
        )

    def render_template(self, template: str, root_path: str, **variables: object) -> str:
        """Render `template`, such as "entry", for a page whose relative path to the site root is `root_path`."""
        if root_path != self._page_options.root_path:
            self._environment.clear_imported_modules()
        self._page_options = slot_renderer.PageRenderOptions(root_path, self._render_citation, self._render_example)
        self._prefix_count = self._last_used_prefix = 0
        name = f"{self.output_format}/{template}{_FILE_SUFFIXES[self.output_format]}"
        with activate_catalog(self.site.words):
            return self._call_with_error_location(
                name, lambda: self._environment.get_template(name).render(root=root_path, **variables)
            )

    def render_html_document(self, template: str, root_path: str, **variables: object) -> bytes:
        """Return the output of `render_template` as UTF-8, with the direction of its text marked where it is mixed."""
        html = self.render_template(template, root_path, **variables)
        data = html.encode()
        is_bidirectional = self.site.direction == "rtl" or has_rtl_characters(data)
        return mark_text_directions(html).encode() if is_bidirectional else data

    def compile_template(self, name: str) -> None:
        """Compile the template `name`, and raise `TemplateRenderError` if it has a syntax error."""
        self._call_with_error_location(name, lambda: self._environment.get_template(name))

    def _call_with_error_location[T](self, template_name: str, function: Callable[[], T]) -> T:
        """Call `function`, and convert any error that a template can cause to a `TemplateRenderError`."""
        try:
            return function()
        except (OSError, MemoryError) as error:
            if not isinstance(error, jinja2.TemplateNotFound):
                raise
            raise TemplateRenderError(self._create_problem(error, template_name)) from None
        except Exception as error:
            raise TemplateRenderError(self._create_problem(error, template_name)) from error

    def _create_problem(self, error: Exception, template_name: str) -> Problem:
        """Describe `error` at the innermost template frame of its traceback, or else at `template_name`."""
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        file, line = next((frame for frame in reversed(frames) if frame[0] in self._template_names), (template_name, 0))
        reason = f"no template is named {error}" if isinstance(error, jinja2.TemplateNotFound) else str(error)
        return Problem(
            "bad-template",
            reason.partition("\n")[0] or type(error).__name__,
            SourceLocation(f"templates/{file}", (), line),
        )

    def _render_markup(self, markup: ResolvedMarkup, prefix: str | None = None) -> str:
        """Render `markup` with `prefix` before each of its ids. The default prefix is unique on the page."""
        if prefix is not None:
            return self._mark_safe(self._render_slots(markup, self._page_options, prefix))
        self._prefix_count += 1
        name = f"text{self._prefix_count}"
        output = self._render_slots(markup, self._page_options, f"{name}:")
        if name in output:
            self._last_used_prefix = self._prefix_count
        return self._mark_safe(output)

    def _call_macro(self, macro: Macro, value: object, *arguments: object) -> str:
        """Implement the `reused` filter: return `macro(value, *arguments)`, cached for pages at the same depth.

        Output that contains ids is not cached, because their prefixes depend on the rest of the page.
        """
        if type(macro) is not Macro:
            raise TypeError("only a macro can be reused")
        try:
            key = macro, self._page_options.root_path, type(value), _encode_arguments((value, arguments))
        except TypeError, OverflowError:
            return self._environment.call_macro(macro, (value, *arguments), self._is_html)
        if cached := self._macro_outputs.get(key):
            output, prefix_count = cached
            self._prefix_count += prefix_count
            return output
        initial_prefix_count = self._prefix_count
        output = self._environment.call_macro(macro, (value, *arguments), self._is_html)
        if self._last_used_prefix <= initial_prefix_count:
            if self._macro_output_size > _MAX_MACRO_OUTPUT_SIZE:
                self._macro_outputs, self._macro_output_size = {}, 0
            self._macro_outputs[key] = output, self._prefix_count - initial_prefix_count
            self._macro_output_size += len(key[3]) + len(output) + _MACRO_OUTPUT_OVERHEAD
        return output

    def _render_math(self, tex: str, display: bool = True, nested: bool = False) -> str:
        if self._is_html:
            return mark_safe(render_mathml(tex, self.site.macros, display)[0])
        tex = convert_to_portable_tex(tex, self.site.macros)
        return escaping.format_display_math(tex, is_nested=nested) if display else escaping.format_inline_math(tex)

    def _build_page_url(self, page: PageLink | str) -> str:
        page = PageLink(page, "") if isinstance(page, str) else page
        if self._is_html or page.address.startswith("special/"):
            return build_relative_url(self._page_options.root_path, page.address, ".html", page.id)
        return build_relative_url(self._page_options.root_path, page.address, ".md", page.markdown_id)

    def _render_link(self, page: PageLink) -> str:
        return self._render_link_cached(self._page_options.root_path, page)

    def _render_link_uncached(self, _root_path: str, page: PageLink) -> str:
        label = escape_html_cached(page.title) if self._is_html else self._escape_markdown(page.title)
        url = self._build_page_url(page)
        return self._mark_safe(render_link(url, label, "", as_html=self._is_html, css_class="internal"))

    def _render_chrome(self, name: str) -> str:
        """Render the template `name`, which sees only `site` and `root`, once for each root path."""
        key = name, self._page_options.root_path
        if key not in self._chrome_cache:
            self._chrome_cache[key] = self._mark_safe(self._environment.get_template(name).render(root=key[1]).strip())
        return self._chrome_cache[key]

    def _render_plot(self, value: object, *arguments: Any) -> str:
        return mark_safe(plots.render_plot(value, self._build_page_url, *arguments))

    def _render_part(self, macro_name: str, *arguments: object) -> str:
        """Call the macro `macro_name` of the `parts` template."""
        parts = self._environment.get_template(f"{self.output_format}/parts{_FILE_SUFFIXES[self.output_format]}").module
        return self._environment.call_macro(getattr(parts, macro_name), arguments, False).strip()

    def _render_citation(self, citation: CitationView) -> str:
        return self._render_citation_cached(self._page_options.root_path, citation)

    def _render_example(self, example: ExampleView, prefix: str) -> str:
        return self._render_part("example", example, prefix)
