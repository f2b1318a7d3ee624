"""Detect what `init` needs to know: Markdown chapters, notes, privacy settings and the installation source."""

import json
import re
from contextlib import suppress
from glob import escape
from pathlib import Path
lazy from importlib.metadata import PackageNotFoundError, distribution

from msgspec import Struct

from encyclopedia.model.settings import DEFAULT_CHAPTER_PATTERNS, Site
from encyclopedia.read.file_system import DiskFileSystem, read_text_or_empty
from encyclopedia.read.privacy.git_ignore import is_directory_ignored, list_tracked_matches

_CHAPTER_DIRECTORIES = ("chapters", "book/chapters", "manuscript")
_LEDGER_PATHS = ("claims/LEDGER.md", "LEDGER.md")
_QUARTZ_CONFIG_FILES = ("quartz.config.ts", "quartz.config.yaml")
# Obsidian's settings files, and the key in each that names a directory of templates or daily notes.
_OBSIDIAN_SETTINGS = (
    ("templates.json", "folder"),
    ("daily-notes.json", "folder"),
    ("plugins/templater-obsidian/data.json", "templates_folder"),
)
_IGNORE_PATTERNS = re.compile(r"ignorePatterns\s*:\s*(?:\[((?:\"[^\"]*\"|'[^']*'|[\s,])*)\]|((?:\s*-[ \t].*)+))")


class DetectedLayout(Struct, frozen=True):
    """Paths are relative to the scanned directory. `opt_in_reason` says why notes must be private by default.

    `is_wiki` is true for an Obsidian vault or a Quartz site. `articles_directory` and `figures_directory` are new
    directories that replace the default ones, if those belong to a book.
    """

    chapter_patterns: tuple[str, ...] = ()
    glossary_path: str = ""
    ledger_path: str = ""
    notes_directory: str = ""
    ignore_patterns: tuple[str, ...] = ()
    opt_in_reason: str = ""
    is_wiki: bool = False
    articles_directory: str = ""
    figures_directory: str = ""


def detect_layout(root: Path) -> DetectedLayout:
    """Return the chapters, glossary, ledger and notes under `root`, and the notes to ignore."""
    file_system = DiskFileSystem(root)
    chapter_directory = next((name for name in _CHAPTER_DIRECTORIES if file_system.find_files(f"{name}/*.md")), "")
    chapter_paths = file_system.find_files(f"{chapter_directory}/*.md") if chapter_directory else []
    glossary = next(
        (
            path
            for path in (*chapter_paths, *file_system.find_files("*.md"))
            if Path(path).name.lower() == "glossary.md"
        ),
        "",
    )
    default_patterns = tuple(pattern.replace("chapters", chapter_directory, 1) for pattern in DEFAULT_CHAPTER_PATTERNS)
    matching_patterns = tuple(
        pattern for pattern in default_patterns if chapter_directory and file_system.find_files(pattern)
    )
    chapter_patterns = matching_patterns or (f"{chapter_directory}/*.md",) * bool(set(chapter_paths) - {glossary})
    ledger = next((path for path in _LEDGER_PATHS if file_system.find_files(path)), "")
    notes_directory = next((name for name in ("notes", "content") if file_system.find_files(f"{name}/**/*.md")), "")
    is_quartz = any(file_system.find_files(name) for name in _QUARTZ_CONFIG_FILES)
    if ".obsidian" in file_system.list_directory("") and not is_quartz:
        notes_directory = "."
    if not notes_directory:
        return DetectedLayout(chapter_patterns, glossary, ledger)
    quartz_patterns, opt_in_reason = _read_quartz_patterns(file_system)
    ignore_patterns = [*Site().ignore, *quartz_patterns, *_read_obsidian_patterns(file_system, notes_directory)]
    if is_quartz:
        # Quartz skips whatever .gitignore matches, but git does not ignore a tracked file.
        ignore_patterns += (
            escape(path)
            for path in list_tracked_matches(root / notes_directory)
            if path.isprintable() and path[0] != "."
        )
    if notes_directory == ".":
        ignore_patterns += filter(None, (chapter_directory, ledger, "figures"))
    is_vault = ".obsidian" in (*file_system.list_directory(""), *file_system.list_directory(notes_directory))
    if is_vault and not is_quartz:
        opt_in_reason = "an Obsidian vault does not say which notes are private"
    elif not opt_in_reason and is_directory_ignored(root / notes_directory):
        opt_in_reason = "git ignores the whole notes directory"
    return DetectedLayout(
        chapter_patterns,
        glossary,
        ledger,
        notes_directory,
        tuple(dict.fromkeys(ignore_patterns)),
        opt_in_reason,
        is_vault or is_quartz,
    )


def get_install_url() -> str:
    """Return the pip URL of the installed commit, or "" unless it came from a public HTTPS repository."""
    with suppress(PackageNotFoundError, ValueError, KeyError, TypeError):
        direct_url = json.loads(distribution("companion-encyclopedia").read_text("direct_url.json") or "{}")
        source = f"{direct_url['vcs_info']['vcs']}+{direct_url['url']}@{direct_url['vcs_info']['commit_id']}"
        # No credentials, query or port, and a host with a public name.
        public_url_pattern = (
            r"git\+https://(?:[a-z\d-]+\.)+(?!(?:local|localhost|internal|lan)/)[a-z]{2,}/[\w./~-]+@[\da-f]{40,64}"
        )
        if re.fullmatch(public_url_pattern, source, re.ASCII) and "subdirectory" not in direct_url:
            return source
    return ""


def _read_quartz_patterns(file_system: DiskFileSystem) -> tuple[list[str], str]:
    """Return Quartz's ignore patterns, and the reason if they are not enough to identify the private notes."""
    text = "\n".join(read_text_or_empty(file_system, name) for name in _QUARTZ_CONFIG_FILES)
    setting_match = _IGNORE_PATTERNS.search(text)
    pattern_matches = (
        re.findall(r"\"([^\"]*)\"|'([^']*)'|^\s*-[ \t]+([^\s\"'].*?)(?:\s+#.*)?$", setting_match[0], re.M)
        if setting_match
        else []
    )
    patterns = [
        pattern
        for groups in pattern_matches
        if (pattern := "".join(groups).strip()) and not re.match(r"\.(?!/)", pattern)
    ]
    if re.search(r"explicit-?publish", text, re.IGNORECASE):
        return patterns, "Quartz is set to publish only the notes that ask for it"
    if ("ignorePatterns" in text and not setting_match) or any(set(pattern) & set("!(){}") for pattern in patterns):
        return patterns, "Quartz's ignorePatterns cannot be carried over as they are"
    return patterns, ""


def _read_obsidian_patterns(file_system: DiskFileSystem, notes_directory: str) -> list[str]:
    """Return ignore patterns for the vault's template and daily note directories."""
    directories = []
    for name, key in _OBSIDIAN_SETTINGS:
        with suppress(ValueError, AttributeError, RecursionError):
            directories.append(
                json.loads(read_text_or_empty(file_system, f"{notes_directory}/.obsidian/{name}"))
                .get(key, "")
                .strip("/")
            )
    return [escape(directory) for directory in directories if directory]
