"""Load entries.toml and the project's other source files into a `Project`."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.model.address import fold_name
from encyclopedia.model.entry import Example
from encyclopedia.model.project import ENTRIES_FILE, Article, EntrySource, Project
from encyclopedia.model.settings import Site, Volume
from encyclopedia.read.git.repository import RepositoryRegistry
from encyclopedia.read.project.attachments import CAPTIONS_FILE, read_figures
from encyclopedia.read.project.concordance import read_concordance
from encyclopedia.read.project.entries import read_entry_file
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.notes import read_notes
from encyclopedia.read.project.registry import read_claims
from encyclopedia.read.project.settings import ROOT_TABLES, read_settings
from encyclopedia.read.project.validation import validate_string_table, validate_table

# The tables that any entries file may have. Only entries.toml may also have `ROOT_TABLES`.
_SHARED_TABLES = ("entry", "examples", "volume")
_EXAMPLES_FILE = "examples.toml"


class EntryFiles(Struct, frozen=True):
    """The parsed entries files. `settings` has no pages yet. `has_settings` is false if entries.toml is invalid."""

    settings: Project
    has_settings: bool
    documents: dict[str, dict[str, Any]]
    entry_sources: dict[str, EntrySource]


def read_entry_files(files: ProjectFiles, cache: FunctionCache) -> EntryFiles:
    """Parse entries.toml and the other entries files. Problems are appended to `files.problems`."""
    problems = files.problems
    additional_paths = [
        path
        for directory in ("entries", "volumes")
        for path in files.find_toml_files(f"{directory}/*.toml", SourceLocation(directory))
    ]
    parsed_files = {ENTRIES_FILE: read_entry_file(files, ENTRIES_FILE, cache)}
    has_settings = files.is_complete
    additional_files = {path: read_entry_file(files, path, cache) for path in additional_paths}
    # Without the settings, every selector would fail, and it is unknown which notes are private.
    parsed_files |= additional_files if has_settings else {}
    documents = {path: tables for path, (tables, _) in parsed_files.items()}
    for path, document in documents.items():
        _report_unknown_tables(path, document, problems)
    volumes = {
        path: (validate_table(document["volume"], Volume, SourceLocation(path, ("volume",)), problems) or Volume())
        for path, document in documents.items()
        if "volume" in document
    }
    settings = read_settings(documents[ENTRIES_FILE], volumes, files)
    entry_sources = _index_by_id([source for _, sources in parsed_files.values() for source in sources], problems)
    return EntryFiles(settings, has_settings, documents, entry_sources)


def complete_project(
    entry_files: EntryFiles,
    files: ProjectFiles,
    root: Path,
    cache: FunctionCache,
    repos: RepositoryRegistry,
) -> Project:
    """Return the project at `root`: `entry_files` with its notes, figures, examples and registries."""
    settings, documents, entry_sources = entry_files.settings, entry_files.documents, entry_files.entry_sources
    problems = files.problems
    book_index_by_file = {
        location.file: index for index, (book, location) in enumerate(settings.books) if isinstance(book, Volume)
    }
    main_book_index = 0 if len(settings.books) > len(book_index_by_file) else None
    settings, articles, private_addresses, attachments = (
        read_notes(files, root, settings, cache) if entry_files.has_settings else (settings, [], frozenset(), [])
    )
    figures_prefix = settings.site.figures_prefix
    figures, figure_files = read_figures(files, figures_prefix)
    captions_path = figures_prefix + CAPTIONS_FILE
    caption_table = files.load_toml(captions_path), SourceLocation(captions_path)
    captions = _group_texts_by_entry([caption_table], entry_sources, files)
    one_line_examples = _read_one_line_examples(documents, entry_sources, files)
    claims, are_claims_complete = read_claims(files, settings, entry_sources, repos)
    entry_articles = _resolve_entry_articles(entry_sources, articles, private_addresses, settings.site, problems)
    complete_entry_sources = tuple(
        replace(
            entry_source,
            book_index=book_index_by_file.get(entry_source.location.file, main_book_index),
            examples=(*_locate_examples(entry_source), *one_line_examples.get(entry_id, ())),
            claims=claims.get(entry_id, ()),
            has_unread_claims=not are_claims_complete,
            figure=figures.get(entry_id),
            caption=captions[entry_id][0] if entry_id in captions else None,
            article=entry_articles.get(entry_id),
        )
        for entry_id, entry_source in entry_sources.items()
    )
    for entry_id in captions.keys() - figures.keys():
        hint = f"add {figures_prefix}{entry_id}.svg or {figures_prefix}{entry_id}.png"
        problems.append(Problem("orphan", f'the caption of "{entry_id}" has no figure', captions[entry_id][0][1], hint))
    concordance_rows, concordance_texts = read_concordance(files, settings.site)
    return replace(
        settings,
        entry_sources=complete_entry_sources,
        articles=_select_standalone_articles(articles, entry_articles, entry_sources, problems),
        private_addresses=private_addresses,
        attachments=(*attachments, *figure_files),
        concordance=concordance_rows,
        concordance_texts=concordance_texts,
    )


def _report_unknown_tables(path: str, document: dict[str, Any], problems: list[Problem]) -> None:
    allowed_keys = _SHARED_TABLES + ROOT_TABLES if path == ENTRIES_FILE else _SHARED_TABLES
    for key in document:
        if key not in allowed_keys:
            hint = (
                f"only {ENTRIES_FILE} can hold it"
                if key in ROOT_TABLES
                else suggest_closest_name(key.replace("entries", "entry"), allowed_keys)
            )
            if key in Site.__struct_fields__:
                hint = f"put it under [site] in {ENTRIES_FILE}"
            problems.append(Problem("unknown-key", f"unknown key `{key}`", SourceLocation(path).locate_key(key), hint))


def _locate_examples(entry_source: EntrySource) -> list[tuple[Example, SourceLocation]]:
    examples = enumerate(entry_source.entry.example)
    return [(example, entry_source.location.locate_child("example", index)) for index, example in examples]


def _index_by_id(entry_sources: list[EntrySource], problems: list[Problem]) -> dict[str, EntrySource]:
    """Return `entry_sources` by id. Of ids that are equal apart from case, keep the first and report the others."""
    sources_by_folded_id: dict[str, EntrySource] = {}
    for entry_source in entry_sources:
        entry_id = entry_source.entry.id
        if (first := sources_by_folded_id.setdefault(fold_name(entry_id), entry_source)) is not entry_source:
            reason = "is used twice" if first.entry.id == entry_id else f'differs from "{first.entry.id}" only in case'
            hint = f'the other is "{first.entry.title}", in {first.location.file}'
            location = entry_source.location.locate_child("id")
            problems.append(Problem("duplicate-id", f'the id "{entry_id}" {reason}', location, hint))
    return {entry_source.entry.id: entry_source for entry_source in sources_by_folded_id.values()}


def _group_texts_by_entry(
    tables: list[tuple[object, SourceLocation]], entry_sources: dict[str, EntrySource], files: ProjectFiles
) -> dict[str, list[tuple[str, SourceLocation]]]:
    """Merge `tables`, each of which maps entry ids to strings, and report unknown ids."""
    texts: dict[str, list[tuple[str, SourceLocation]]] = defaultdict(list)
    suggestions = SuggestionIndex(entry_sources)
    for table, location in tables:
        for entry_id, text in validate_string_table(table or {}, location, files.problems).items():
            if entry_id in entry_sources:
                texts[entry_id].append((text, location.locate_child(entry_id)))
            elif files.is_complete:
                message, hint = f'no entry has the id "{entry_id}"', suggestions.suggest_name(entry_id)
                files.problems.append(Problem("orphan", message, location.locate_key(entry_id), hint))
    return texts


def _read_one_line_examples(
    documents: dict[str, dict[str, Any]], entry_sources: dict[str, EntrySource], files: ProjectFiles
) -> dict[str, list[tuple[Example, SourceLocation]]]:
    """Return by entry id the distinct examples in [examples] tables and in examples.toml."""
    tables: list[tuple[object, SourceLocation]] = [
        (document.get("examples"), SourceLocation(path, ("examples",))) for path, document in documents.items()
    ]
    examples_document = files.load_toml(_EXAMPLES_FILE) or {}
    if isinstance(examples_document.get("examples"), dict):
        tables.append((examples_document.pop("examples"), SourceLocation(_EXAMPLES_FILE, ("examples",))))
    tables.append((examples_document, SourceLocation(_EXAMPLES_FILE)))
    return {
        entry_id: [(Example(text=text), location) for text, location in dict(texts).items()]
        for entry_id, texts in _group_texts_by_entry(tables, entry_sources, files).items()
    }


def _resolve_entry_articles(
    entry_sources: dict[str, EntrySource],
    articles: list[Article],
    private_addresses: frozenset[str],
    site: Site,
    problems: list[Problem],
) -> dict[str, Article]:
    """Return by entry id the article that the entry's `article` key names."""
    articles_by_address = {fold_name(article.address): article for article in articles}
    entry_articles: dict[str, Article] = {}
    entry_ids_by_address: dict[str, str] = {}
    suggestions = SuggestionIndex(articles_by_address)
    for entry_id, entry_source in entry_sources.items():
        if not (path := entry_source.entry.article):
            continue
        address = fold_name(path.strip().replace("\\", "/").removeprefix("./")).removesuffix(".md")
        if address not in articles_by_address:
            address = address.removeprefix(fold_name(site.notes).strip("/") + "/")
        if address not in articles_by_address:
            reason = "is private" if address in private_addresses else "does not exist, or is ignored"
            message, hint = f'the note "{path}" {reason}', suggestions.suggest_name(address)
        elif entry_ids_by_address.setdefault(address, entry_id) != entry_id:
            message = f'this note is already the article of "{entry_ids_by_address[address]}"'
            hint = "embed it there with ![[…]] instead"
        else:
            entry_articles[entry_id] = articles_by_address[address]
            continue
        problems.append(Problem("unknown-article", message, entry_source.location.locate_child("article"), hint))
    return entry_articles


def _select_standalone_articles(
    articles: list[Article],
    entry_articles: dict[str, Article],
    entry_sources: dict[str, EntrySource],
    problems: list[Problem],
) -> tuple[Article, ...]:
    """Return the `articles` that get their own page, and report those whose address is an entry's id."""
    ids_by_folded_id = {fold_name(entry_id): entry_id for entry_id in entry_sources}
    embedded_addresses = {article.address for article in entry_articles.values()}
    standalone_articles = []
    for article in articles:
        if article.address in embedded_addresses:
            continue
        if entry_id := ids_by_folded_id.get(fold_name(article.address)):
            hint = f'rename it, or give that entry article = "{article.address}.md"'
            message = f'this note is at the address of the entry "{entry_id}"'
            problems.append(Problem("bad-address", message, SourceLocation(article.file), hint))
        else:
            standalone_articles.append(article)
    return tuple(standalone_articles)
