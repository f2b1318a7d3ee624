"""Read the configuration of a MyST book: that of Jupyter Book 1, which uses Sphinx, or that of the MyST engine."""

import posixpath
import re
from abc import ABC
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.markdown_book.config import (
    Config,
    get_boolean,
    get_list,
    get_mapping,
    get_string,
    get_strings,
    merge_configs,
    read_yaml,
)
from encyclopedia.read.books.markdown_book.formulas import add_configured_macros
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
from encyclopedia.read.books.myst.includes import find_includes
from encyclopedia.read.books.myst.numbering import number_engine_items, number_sphinx_items
from encyclopedia.read.books.myst.toc import TocReader, is_generated_path
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.tex.macros import MacroDefinitions

_DOCUMENT_MODULE = "encyclopedia.read.books.myst.document"
_MATHJAX_KEYS = ("mathjax_config", "mathjax2_config", "mathjax3_config", "mathjax4_config")


class _MystSyntaxReader(MarkdownBookReader, ABC):
    def find_includes(self, text: str, path: str, chapter_path: str, directory: str) -> Iterable[Include]:
        return find_includes(text, path, directory)


class JupyterBookReader(_MystSyntaxReader):
    """The reader of the book that a `_toc.yml` and the `_config.yml` beside it configure."""

    def is_book_root(self, files: BookFiles, path: str) -> bool:
        return bool(get_string(read_yaml(files, path, []), "root"))

    def plan_book(self, files: BookFiles, root_path: str, problems: list[Problem]) -> BookPlan:
        directory = posixpath.dirname(root_path)
        config = read_yaml(files, posixpath.join(directory, "_config.yml"), problems)
        sphinx_config = {
            "myst_substitutions": get_mapping(config, "parse", "myst_substitutions"),
            "myst_enable_extensions": get_strings(config, "parse", "myst_enable_extensions"),
            "use_multitoc_numbering": get_string(config, "html", "use_multitoc_numbering"),
        } | get_mapping(config, "sphinx", "config")
        macros: MacroDefinitions = {}
        for key in _MATHJAX_KEYS:
            for keys in (("tex", "macros"), ("TeX", "Macros")):
                add_configured_macros(get_mapping(sphinx_config, key, *keys), macros)
        bibliography_names = get_strings(config, "bibtex_bibfiles") + get_strings(sphinx_config, "bibtex_bibfiles")
        return BookPlan(
            BookContext(f"{_DOCUMENT_MODULE}:SphinxDocument", directory, sphinx_config, macros),
            TocReader(files, root_path).read_sphinx_toc(read_yaml(files, root_path, problems)),
            get_string(config, "title"),
            format_url_template(get_string(sphinx_config, "html_baseurl") or get_string(config, "html", "baseurl")),
            [resolve_path(name, root_path, directory) for name in bibliography_names],
            get_string(sphinx_config, "language") or get_string(config, "language"),
        )

    def assign_numbers(self, plan: BookPlan, chapters: Sequence[ScannedChapter]) -> list[list[str]]:
        return number_sphinx_items(plan.entries, chapters, plan.context.settings)


class MystReader(_MystSyntaxReader):
    """The reader of the project that a `myst.yml` configures."""

    def is_book_root(self, files: BookFiles, path: str) -> bool:
        return bool(get_mapping(_read_engine_config(files, path, []), "project"))

    def plan_book(self, files: BookFiles, root_path: str, problems: list[Problem]) -> BookPlan:
        config, directory = _read_engine_config(files, root_path, problems), posixpath.dirname(root_path)
        project, toc_path = get_mapping(config, "project"), posixpath.join(directory, "_toc.yml")
        if toc := get_list(project, "toc"):
            entries = list(TocReader(files, root_path).read_myst_toc(toc))
        elif sphinx_toc := read_yaml(files, toc_path, problems):
            entries = TocReader(files, toc_path).read_sphinx_toc(sphinx_toc, nests_parts=True)
            entries = [replace(entry, numbered_depth=1) for entry in entries]
        else:
            entries = (
                TocReader(files, root_path).list_implicit_chapters(get_strings(project, "exclude")) if project else []
            )
        macros: MacroDefinitions = {}
        add_configured_macros(get_mapping(project, "math"), macros)
        names = [name for name in get_strings(project, "bibliography") if "://" not in name]
        bibliography_paths = [resolve_path(name, root_path, directory) for name in names]
        if "bibliography" not in project:
            with suppress(SourceReadError):
                paths = files.find_files(posixpath.join(directory, "**/*.bib"))
                bibliography_paths = [path for path in paths if not is_generated_path(get_page(path, directory))]
        domain = next(iter(get_strings(config, "site", "domains")), "")
        return BookPlan(
            BookContext(f"{_DOCUMENT_MODULE}:EngineDocument", directory, project, macros),
            _assign_slugs(entries, has_directories=get_boolean(config, "site", "options", "folders")),
            get_string(project, "title") or get_string(config, "site", "title"),
            format_url_template(domain if "://" in domain else f"https://{domain}", ""),
            bibliography_paths,
        )

    def assign_numbers(self, plan: BookPlan, chapters: Sequence[ScannedChapter]) -> list[list[str]]:
        return number_engine_items(plan.entries, chapters, plan.context.settings)


def _read_engine_config(files: BookFiles, root_path: str, problems: list[Problem]) -> Config:
    """Return the configuration at `root_path`, merged with the local files that it extends."""
    config = read_yaml(files, root_path, problems)
    for name in get_strings(config, "extends"):
        if "://" not in name:
            config = merge_configs(read_yaml(files, resolve_path(name, root_path), problems), config)
    return config


def _assign_slugs(entries: list[TocEntry], *, has_directories: bool) -> list[TocEntry]:
    """Return `entries`, without repeated files, with the page names of the MyST engine. The first is the index page."""
    counts: Counter[str] = Counter()
    entries_by_path: dict[str, TocEntry] = {}
    for entry in entries:
        if entry.path not in entries_by_path:
            names = entry.page.split("/")[0 if has_directories else -1 :]
            slug = "/".join(map(_create_slug, names)).removesuffix("/index") if entries_by_path else "index"
            entries_by_path[entry.path] = replace(entry, page=f"{slug}-{counts[slug]}" if counts[slug] else slug)
            counts[slug] += 1
    return list(entries_by_path.values())


def _create_slug(name: str) -> str:
    """Return the file name `name` as in a URL. A leading number is removed, unless it is a year or has five digits."""
    if not re.match(r"[12]\d{3}|\d{5}", name):
        name = name.lstrip("0123456789_.-") or name
    return re.sub(r"[^a-z0-9]+", "-", name.lower().replace("&", "-and-")).strip("-")[:50] or "page"
