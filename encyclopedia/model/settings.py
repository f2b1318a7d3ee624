"""The tables of an entries file other than entries. The docstrings of the classes are part of the JSON Schema."""

import os
import posixpath
import re
from pathlib import Path
from typing import Annotated, Literal

from encyclopedia.model.code_hosts import HostKind
from encyclopedia.model.entry import Entry, Strings
from encyclopedia.model.keys import TomlTable, declare_key
from encyclopedia.model.sections import HIDEABLE_SECTIONS, SectionId

DEFAULT_CHAPTER_PATTERNS = (
    "chapters/primer_*.md",
    "chapters/ch*.md",
    "chapters/appendix_*.md",
    "chapters/appendix-*.md",
    "appendices/*.md",
)
DEFAULT_GLOSSARY_PATH = "chapters/glossary.md"
DEFAULT_REGISTRY_PATTERNS = ("claims/transformations/*.toml",)
HTTP_URL_PATTERN = re.compile(r"https?://[^\s/@<>\"]+(/[^\s<>\"]*)?")


class NavItem(TomlTable, frozen=True):
    """A link in the top bar."""

    link: Annotated[str, declare_key("plain", "A page, named as in a wikilink, or a web address.")]
    title: Annotated[str, declare_key("plain", "The link's text. Without it, the page's title.")] = ""


class Site(TomlTable, frozen=True):
    """Site-wide settings."""

    title: Annotated[str, declare_key("plain", "The site's name.")] = "Encyclopedia"
    description: Annotated[str, declare_key("plain", "One sentence about the site, as plain text.")] = ""
    notice: Annotated[str, declare_key("plain", "A line of plain text at the foot of every page.")] = ""
    language: Annotated[str, declare_key("plain", "The language of the pages, such as en or ko.")] = "en"
    url: Annotated[str, declare_key("plain", "Where the site is published, for canonical links and the sitemap.")] = ""
    sources: Annotated[
        str, declare_key("path", "Where the paths in [repos] start, relative to entries.toml. --sources overrides it.")
    ] = ""
    required: Annotated[Strings, declare_key("plain", "Keys that every entry must have, such as example.")] = ()
    notes: Annotated[str, declare_key("path", "The directory of articles.")] = "notes"
    figures: Annotated[str, declare_key("path", "The directory of the entries' figures.")] = "figures"
    ignore: Annotated[
        Strings, declare_key("pattern", "Names, paths or gitignore patterns under notes that stay private.")
    ] = (
        "private",
        "templates",
    )
    opt_in: Annotated[bool, declare_key("plain", "Publish only the notes that say publish: true.")] = False
    line_breaks: Annotated[
        bool, declare_key("plain", "In notes, a new line in a paragraph is a line break, as in Obsidian.")
    ] = False
    registries: Annotated[
        Strings, declare_key("pattern", "Patterns for invariance registry files, in the project or as repo/path.")
    ] = DEFAULT_REGISTRY_PATTERNS
    bibliography: Annotated[
        Strings, declare_key("path", "The BibTeX files in the project whose keys entries and articles may cite.")
    ] = ()
    concordance: Annotated[
        str, declare_key("plain", "A TOML file of [[row]] tables, from another text's terms to entries.")
    ] = ""
    sections: Annotated[
        Strings | None,
        declare_key(
            "plain",
            f"The sections that an entry shows even if empty. By default: {', '.join(HIDEABLE_SECTIONS)}.",
        ),
    ] = None
    nav: Annotated[
        tuple[str | NavItem, ...] | None,
        declare_key("plain", "The links in the top bar: pages, or tables with a title and a link."),
    ] = None

    def resolve_sources_directory(self, root: Path) -> Path:
        """Return the directory at which the paths in [repos] start, for the project at `root`."""
        return Path(os.path.realpath(root / os.path.expanduser(self.sources))) if self.sources else root

    def list_hidden_sections(self) -> tuple[SectionId, ...]:
        """Return the sections that an entry omits if they are empty."""
        return () if self.sections is None else tuple([key for key in HIDEABLE_SECTIONS if key not in self.sections])

    @property
    def figures_prefix(self) -> str:
        """The start of the path of each file in the directory `figures`."""
        return f"{posixpath.normpath(self.figures.replace('\\', '/'))}/".removeprefix("./")


class Repo(TomlTable, frozen=True):
    """A directory or git repository that holds records."""

    path: Annotated[
        str, declare_key("path", "Relative to entries.toml, or to `sources`. Without it, the repository's name.")
    ] = ""
    url: Annotated[
        str,
        declare_key(
            "plain", "The web address for permalinks. Without it, the origin remote, unless that is plain SSH."
        ),
    ] = ""
    rev: Annotated[str, declare_key("plain", "Read from git at this revision, and not from the directory.")] = ""
    quote: Annotated[bool, declare_key("plain", "Show cited lines and theorem statements on the pages.")] = False
    host: Annotated[
        HostKind | None, declare_key("plain", "The code host's software. Without it, inferred from the host name.")
    ] = None
    links: Annotated[
        dict[str, str],
        declare_key("pattern", r"Maps a regular expression for a whole path to its published URL. \1 is a group."),
    ] = {}
    public: Annotated[
        bool, declare_key("plain", "Link citations to the code host, even if `online` or `links` is set.")
    ] = False
    external: Annotated[bool, declare_key("plain", "Link the repository at `url`, and never read it.")] = False

    def resolve_directory(self, name: str, sources_directory: Path) -> Path:
        """Return the directory of the repository `name`, which need not exist."""
        return sources_directory / os.path.expanduser(self.path or name)


class BookSettings(TomlTable, frozen=True):
    """The book that the encyclopedia accompanies."""

    title: Annotated[str, declare_key("plain", "The book's title.")] = ""
    edition: Annotated[str, declare_key("plain", 'Such as "draft 0.2".')] = ""
    repo: Annotated[str, declare_key("plain", "The name in [repos] that holds the chapters.")] = ""
    source: Annotated[
        str,
        declare_key(
            "path", "The book's root in that repository: a .tex file, _quarto.yml, _toc.yml, myst.yml or book.toml."
        ),
    ] = ""
    term_commands: Annotated[
        Strings, declare_key("pattern", "The commands or markers with which the book defines a term, such as define.")
    ] = ()
    text_commands: Annotated[
        Strings,
        declare_key("pattern", "A Markdown book's functions, shortcodes or roles that print their first argument."),
    ] = ()
    chapters: Annotated[Strings, declare_key("pattern", "Patterns for the chapter files, in reading order.")] = (
        DEFAULT_CHAPTER_PATTERNS
    )
    glossary: Annotated[str, declare_key("plain", "The glossary's path in the book's repository.")] = (
        DEFAULT_GLOSSARY_PATH
    )
    lean: Annotated[
        Strings,
        declare_key(
            "plain", 'The Lean sources of a blueprint: directories or files in its repository, or "repo:path".'
        ),
    ] = ()
    ledger: Annotated[str, declare_key("plain", "The claims ledger, as repo/path.")] = ""
    online: Annotated[
        str,
        declare_key(
            "plain", "Link chapters here. {path} is the file's path and {stem} its name, both without the suffix."
        ),
    ] = ""
    slug: Annotated[str, declare_key("plain", "The value of {slug} in `online`.")] = ""

    def list_lean_paths(self, book_repo: str) -> list[str]:
        """Return the items of `lean` as "repo:path". `book_repo` is the default repository."""
        return [path if ":" in path else f"{book_repo}:{path}" for path in self.lean]


class Volume(BookSettings, frozen=True):
    """Another book, to which the entries of this file belong. Its `repo` needs no line in [repos]."""

    number: Annotated[str, declare_key("plain", "The volume's number in its series.")] = ""
    standing: Annotated[str, declare_key("markup", "The volume's own statement of its evidence.")] = ""
    required: Annotated[Strings, declare_key("plain", "Further keys that every entry of this file must have.")] = ()


class EntriesFile(TomlTable, frozen=True):
    """An entries file. A file other than entries.toml holds only `entry`, `examples` and `volume`."""

    site: Annotated[Site, declare_key("table")] = Site()
    repos: Annotated[
        dict[str, str | Repo],
        declare_key("plain", "Maps a repository's name to its directory, or to a table of settings."),
    ] = {}
    book: Annotated[BookSettings | None, declare_key("table")] = None
    volume: Annotated[Volume | None, declare_key("table")] = None
    macros: Annotated[
        dict[str, str], declare_key("tex", "Maps a TeX macro's name, without its backslash, to its definition.")
    ] = {}
    checks: Annotated[
        dict[str, Literal["error", "warning", "note", "off"]],
        declare_key("plain", "Maps a diagnostic code to its severity."),
    ] = {}
    redirects: Annotated[dict[str, str], declare_key("plain", "Maps an old address to the page that replaces it.")] = {}
    html: Annotated[
        dict[str, str],
        declare_key("path", "Maps the URL of an online edition to its built HTML, as repo/directory@revision."),
    ] = {}
    examples: Annotated[dict[str, str], declare_key("markup", "Maps an entry id to a one-line example.")] = {}
    entry: Annotated[tuple[Entry, ...], declare_key("table")] = ()


class ConcordanceText(TomlTable, frozen=True):
    """The other text, which the keys at the top of a concordance file name and introduce."""

    title: Annotated[str, declare_key("plain")] = ""
    description: Annotated[str, declare_key("plain")] = ""
    url: Annotated[str, declare_key("plain")] = ""


class ConcordanceRow(TomlTable, frozen=True):
    """A term of another text (`tsk`), its location in that text, and the entries and chapter that cover it."""

    tsk: Annotated[str, declare_key("plain")]
    where: Annotated[str, declare_key("plain")] = ""
    entries: Annotated[Strings, declare_key("plain")] = ()
    chapter: Annotated[str, declare_key("plain")] = ""
    note: Annotated[str, declare_key("plain")] = ""
