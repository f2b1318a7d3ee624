"""Read the configuration of an mdBook book."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.markdown_book.config import (
    Config,
    get_boolean,
    get_mapping,
    get_string,
    read_optional_text,
)
from encyclopedia.read.books.markdown_book.formulas import add_configured_macros, add_html_macros
from encyclopedia.read.books.markdown_book.reader import MarkdownBookReader, format_url_template
from encyclopedia.read.books.markdown_book.values import (
    BookContext,
    BookPlan,
    Include,
    ScannedChapter,
    TocEntry,
    get_page,
    resolve_path,
)
from encyclopedia.read.books.mdbook.includes import find_includes
from encyclopedia.read.toml import parse_toml
from encyclopedia.tex.macros import MacroDefinitions
lazy from encyclopedia.read.books.mdbook.summary import iterate_summary_links

_DOCUMENT_CLASS = "encyclopedia.read.books.mdbook.document:MdBookDocument"


class MdBookReader(MarkdownBookReader):
    """The reader of the book that a `book.toml` configures."""

    def is_book_root(self, files: BookFiles, path: str) -> bool:
        return read_optional_text(files, _get_summary_path(_read_config(files, path, []), path), []) is not None

    def find_includes(self, text: str, path: str, chapter_path: str, directory: str) -> Iterable[Include]:
        return find_includes(text, path)

    def plan_book(self, files: BookFiles, root_path: str, problems: list[Problem]) -> BookPlan:
        config = _read_config(files, root_path, problems)
        summary_path = _get_summary_path(config, root_path)
        directory, summary = posixpath.dirname(summary_path), read_optional_text(files, summary_path, problems)
        if summary is None and not problems:
            message = f'the table of contents "{summary_path}" does not exist'
            problems.append(Problem("unread-chapter", message, SourceLocation(root_path, line=1), "check `src`"))
        html = get_mapping(config, "output", "html")
        entries = []
        for name, title, number, line in files.cache.call(parse_summary, summary or ""):
            path = resolve_path(name, summary_path, directory)
            page = re.sub(r"(?i)(?<![^/])readme$", "index", get_page(path, directory))
            number = "" if get_boolean(html, "no-section-label") else number
            entries.append(TocEntry(path, page, SourceLocation(summary_path, line=line), title, number=number))
        preprocessors = get_mapping(config, "preprocessor")
        settings = {
            "has_dollar_math": any("katex" in name or "math" in name for name in preprocessors),
            "has_mathjax": get_boolean(html, "mathjax-support"),
            "has_smart_dashes": get_boolean(html, "smart-punctuation", default=True),
        }
        paths_by_stem = {posixpath.join(directory, entry.page): entry.path for entry in entries}
        macros = _read_macros(files, root_path, config, problems)
        site_url, domain = get_string(html, "site-url"), get_string(html, "cname")
        return BookPlan(
            BookContext(_DOCUMENT_CLASS, directory, settings, macros, paths_by_stem),
            entries,
            get_string(config, "book", "title"),
            format_url_template(site_url) or format_url_template(f"https://{domain}/{site_url.strip('/')}"),
            language=get_string(config, "book", "language"),
        )

    def assign_numbers(self, plan: BookPlan, chapters: Sequence[ScannedChapter]) -> list[list[str]]:
        return [
            [entry.number] + [""] * (len(chapter.items) - 1)
            for entry, chapter in zip(plan.entries, chapters, strict=True)
        ]


def parse_summary(text: str) -> list[tuple[str, str, str, int]]:
    """Return the file name, title, number and line of each chapter in the summary `text`."""
    return list(iterate_summary_links(text))


def _read_config(files: BookFiles, root_path: str, problems: list[Problem]) -> Config:
    toml_problems: list[Problem] = []
    config = parse_toml(read_optional_text(files, root_path, problems) or "", toml_problems, root_path)
    if config is None:
        message = f"this TOML cannot be read: {toml_problems[-1].message}"
        problems.append(Problem("unread-chapter", message, toml_problems[-1].location))
    return config or {}


def _get_summary_path(config: Config, root_path: str) -> str:
    return resolve_path(f"{get_string(config, 'book', 'src') or 'src'}/SUMMARY.md", root_path)


def _read_macros(files: BookFiles, root_path: str, config: Config, problems: list[Problem]) -> MacroDefinitions:
    """Return the macros in the theme's `head.hbs`, and in the file that the KaTeX preprocessor names."""
    macros: MacroDefinitions = {}
    head_path = resolve_path(f"{get_string(config, 'output', 'html', 'theme') or 'theme'}/head.hbs", root_path)
    add_html_macros(read_optional_text(files, head_path, []) or "", macros)
    if name := get_string(config, "preprocessor", "katex", "macros"):
        text = read_optional_text(files, resolve_path(name, root_path), problems) or ""
        add_configured_macros(dict(re.findall(r"(?m)^(\\[^:\n]+):(.*)", text)), macros)
    return macros
