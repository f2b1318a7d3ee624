"""Read the settings in entries.toml: the site, repositories, books, macros, checks and redirects."""

import posixpath
import re
from typing import Any

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.codes import CODES
from encyclopedia.model.project import ENTRIES_FILE, PROJECT_REPO, Macros, Project
from encyclopedia.model.sections import HIDEABLE_SECTIONS
from encyclopedia.model.settings import DEFAULT_CHAPTER_PATTERNS, BookSettings, EntriesFile, Repo, Site, Volume
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.url_settings import validate_html_table, validate_repo_urls, validate_url
from encyclopedia.read.project.validation import validate_table
lazy from encyclopedia.tex import validate_macro

ROOT_TABLES = ("site", "repos", "book", "macros", "checks", "redirects", "html")

_ROOT_LOCATION = SourceLocation(ENTRIES_FILE)


def read_settings(document: dict[str, Any], volumes: dict[str, Volume], files: ProjectFiles) -> Project:
    """Return a project that has the settings in `document` and `volumes`, and no pages yet."""
    problems = files.problems
    tables = {key: document[key] for key in ROOT_TABLES if key in document}
    settings = validate_table(tables, EntriesFile, _ROOT_LOCATION, problems) or EntriesFile()
    repos = {}
    for name, repo in settings.repos.items():
        if not name.strip(".") or re.search(r"[/\\:]", name):
            message = f'"{name}" cannot name a repository, since citations start with that name and a slash'
            problems.append(Problem("bad-value", message, _ROOT_LOCATION.locate_child("repos").locate_key(name)))
        else:
            location = _ROOT_LOCATION.locate_child("repos", name)
            repos[name] = (
                Repo(path=repo) if isinstance(repo, str) else validate_repo_urls(repo, location, problems),
                location,
            )
    books: list[tuple[BookSettings | Volume, SourceLocation]] = []
    main_book = settings.book or BookSettings()
    if settings.book or "book" in repos or files.find_files("chapters/*.md", _ROOT_LOCATION):
        main_book = replace(main_book, repo=main_book.repo or ("book" if "book" in repos else PROJECT_REPO))
        books.append(
            (
                _normalize_book(main_book, _ROOT_LOCATION.locate_child("book"), problems),
                _ROOT_LOCATION.locate_child("book"),
            )
        )
    for path, volume in volumes.items():
        location = SourceLocation(path, ("volume",))
        online = volume.online or (main_book.online if "{slug}" in main_book.online else "")
        volume = replace(
            volume, repo=volume.repo or PROJECT_REPO, ledger=volume.ledger or main_book.ledger, online=online
        )
        books.append((_normalize_book(volume, location, problems), location))
        if re.fullmatch(r"\w[\w .-]*", volume.repo):
            repos.setdefault(volume.repo, (Repo(), location.locate_child("repo")))
    if any(book.repo == PROJECT_REPO for book, _ in books):
        repos[PROJECT_REPO] = Repo(), _ROOT_LOCATION
    for code in settings.checks:
        if code not in CODES:
            message = f"no diagnostic has the code `{code}`"
            problems.append(
                Problem(
                    "unknown-key",
                    message,
                    _ROOT_LOCATION.locate_child("checks").locate_key(code),
                    suggest_closest_name(code, CODES),
                )
            )
    _validate_section_names(settings.site.sections or (), problems)
    site, macros = _normalize_site_url(settings.site, problems), _validate_macros(settings.macros, problems)
    if "\0" in site.sources:
        problems.append(Problem("bad-value", "this is not a path", _ROOT_LOCATION.locate_child("site", "sources")))
        site = replace(site, sources="")
    project = Project(site, repos, tuple(books), macros, settings.checks, (), (), frozenset(), (), (), macros)
    html_directories = validate_html_table(settings.html, _ROOT_LOCATION.locate_child("html"), problems)
    return replace(project, redirects=settings.redirects, html_directories=html_directories)


def _validate_section_names(names: tuple[str, ...], problems: list[Problem]) -> None:
    for index, name in enumerate(names):
        if name not in HIDEABLE_SECTIONS:
            message = f'"{name}" is not the id of a section that can be shown empty'
            hint = suggest_closest_name(name, HIDEABLE_SECTIONS) or f"choose from {', '.join(HIDEABLE_SECTIONS)}"
            problems.append(Problem("bad-value", message, _ROOT_LOCATION.locate_child("site", "sections", index), hint))


def _normalize_site_url(site: Site, problems: list[Problem]) -> Site:
    if not validate_url(site.url, _ROOT_LOCATION.locate_child("site", "url"), problems):
        return replace(site, url="")
    return replace(site, url=site.url.rstrip("/") + "/")


def _normalize_book(book: BookSettings, location: SourceLocation, problems: list[Problem]) -> BookSettings:
    """Return `book` with a normalized `source`, and without an invalid `online` URL."""
    if book.source:
        if book.chapters != DEFAULT_CHAPTER_PATTERNS:
            message, hint = "`source` already gives the chapters and their order", "delete `chapters` or `source`"
            problems.append(Problem("bad-value", message, location.locate_key("chapters"), hint))
        book = replace(book, source=posixpath.normpath(book.source.strip().replace("\\", "/")))
    return book if validate_url(book.online, location.locate_child("online"), problems) else replace(book, online="")


def _validate_macros(definitions: dict[str, str], problems: list[Problem]) -> Macros:
    if not definitions:
        return ()
    macros = []
    for key, body in definitions.items():
        name = key.removeprefix("\\")
        if error := validate_macro(name, body):
            problems.append(Problem("invalid-tex", error, _ROOT_LOCATION.locate_child("macros", key)))
        else:
            macros.append((name, body))
    return tuple(sorted(macros))
