"""Find the entries that differ between two versions of the project's TOML files."""

from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.history import ChangeKind
from encyclopedia.model.project import Project
from encyclopedia.read.file_system import FileSystem, SourceReadError, decode_text
from encyclopedia.read.project.entries import split_at_entries
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.registry import read_registry_claims
from encyclopedia.read.project.registry_files import RegistryFile
from encyclopedia.read.toml import parse_toml

# The key of a change that affects every entry. No entry has this id.
ALL_ENTRIES = ""
_SETTINGS_TABLES = ("site", "repos", "book", "macros")
_REGISTRY_TABLES = ("registry", "transformation", "test")

# The values that the files give each entry, by its id and then by the file and table that has them.
type _EntryValues = defaultdict[str, dict[tuple[str, str], str]]


def find_changed_entries(
    old: FileSystem | None, new: FileSystem, paths: Iterable[str], splittable_paths: Container[str], project: Project
) -> dict[str, ChangeKind]:
    """Return by entry id how its values in the TOML files `paths` differ. `old` is None before the first commit.

    Comments, formatting and the order of entries do not count. In `splittable_paths`, each line that looks like an
    entry's header is one, so only the entries whose text differs are parsed. A file that cannot be read or parsed
    changes `ALL_ENTRIES`. Raise `SourceReadError` if the clone lacks its content.
    """
    old_values: _EntryValues = defaultdict(dict)
    new_values: _EntryValues = defaultdict(dict)
    changes: dict[str, ChangeKind] = {}
    is_readable, has_registry = True, False
    for path in paths:
        texts = [_read_text(old, path), _read_text(new, path)]
        old_tables, new_tables = map(_parse_tables, _remove_equal_entries(texts) if path in splittable_paths else texts)
        if old_tables is None or new_tables is None:
            is_readable, changes[ALL_ENTRIES] = False, "settings"
            continue
        if old_tables.get("volume") != new_tables.get("volume"):
            changes |= {entry["id"]: "settings" for entry in _list_entry_tables(_parse_tables(texts[1]) or {})}
        for tables, values in ((old_tables, old_values), (new_tables, new_values)):
            _collect_values(tables, path, values)
            has_registry |= not tables.keys().isdisjoint(_REGISTRY_TABLES)
    if has_registry:
        _collect_claims(new, project, new_values)
        if old:
            _collect_claims(old, project, old_values)
    for entry_id in sorted(old_values.keys() | new_values.keys()):
        if entry_id != ALL_ENTRIES and _has_table(new_values[entry_id]) and not _has_table(old_values[entry_id]):
            changes[entry_id] = "added" if is_readable else "edited"
        elif old_values[entry_id] != new_values[entry_id]:
            changes[entry_id] = "settings" if entry_id == ALL_ENTRIES else "edited"
    return changes


def _read_text(file_system: FileSystem | None, path: str) -> str | None:
    """Return the text of `path`, which is empty if the file is absent, or None if it cannot be read."""
    try:
        return decode_text((file_system and file_system.read_bytes(path)) or b"", path)
    except SourceReadError as error:
        if error.problem.code == "missing-repo":
            raise
        return None


def _remove_equal_entries(texts: list[str | None]) -> list[str | None]:
    """Return the old and new `texts` without the tables that both have."""
    if not all(texts):
        return texts
    old_parts, new_parts = (split_at_entries(text or "") for text in texts)
    equal_parts = set(old_parts).intersection(new_parts)
    return ["\n".join([part for part in parts if part not in equal_parts]) for parts in (old_parts, new_parts)]


def _parse_tables(text: str | None) -> dict[str, Any] | None:
    problems: list[Problem] = []
    return None if text is None else parse_toml(text, problems)


def _list_entry_tables(tables: dict[str, Any]) -> list[dict[str, Any]]:
    entries = tables.get("entry")
    return [
        entry
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, dict) and isinstance(entry.get("id"), str)
    ]


def _collect_values(tables: dict[str, Any], path: str, values: _EntryValues) -> None:
    """Add the `tables` of `path` to `values`. Their `repr` is compared, because `==` equates 0.75 and 0.750."""
    for entry in _list_entry_tables(tables):
        values[entry["id"]][path, "entry"] = repr(entry)
    for key, value in tables.items():
        if isinstance(value, str):
            # The one-line examples and the captions map entry ids to strings.
            values[key][path, ""] = value
        elif key == "examples" and isinstance(value, dict):
            for entry_id, text in value.items():
                values[entry_id][path, key] = repr(text)
        elif key in _SETTINGS_TABLES:
            values[ALL_ENTRIES][path, key] = repr(value)


def _collect_claims(file_system: FileSystem, project: Project, values: _EntryValues) -> None:
    """Add the claims of all registries to `values`, since a test can take its entries from another file."""
    files = ProjectFiles(file_system, [])
    paths = {path: None for pattern in project.site.registries for path in files.find_files(pattern, SourceLocation())}
    registries = [RegistryFile(path, files.load_toml(path) or {}) for path in paths]
    for claim, entry_ids in read_registry_claims(registries, []):
        for entry_id in entry_ids:
            key = claim.location.file, "claims"
            values[entry_id][key] = values[entry_id].get(key, "") + repr((claim.invariance, claim.commit))


def _has_table(entry_values: dict[tuple[str, str], str]) -> bool:
    return any(table == "entry" for _, table in entry_values)
