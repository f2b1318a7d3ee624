"""Check that entries have the keys that `required` lists, under [site] or in their [volume]."""

from collections.abc import Iterator

from msgspec import NODEFAULT, structs

from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.model.entry import Entry
from encyclopedia.model.project import ENTRIES_FILE, EntrySource, Project
from encyclopedia.model.settings import Volume


def find_missing_keys(project: Project) -> Iterator[Problem]:
    """Yield a problem for each required key that an entry lacks, and for each name that cannot be required."""
    scopes = [(project.site.required, SourceLocation(ENTRIES_FILE, ("site",)), "")]
    scopes += [(book.required, location, location.file) for book, location in project.books if isinstance(book, Volume)]
    reported: set[tuple[str, str]] = set()
    for keys, table_location, volume_file in scopes:
        for index, key in enumerate(keys):
            if problem := _validate_required_key(key):
                yield problem.replace_location(table_location.locate_child("required", index))
                continue
            for source in project.entry_sources:
                is_in_scope = volume_file in ("", source.location.file) and not source.entry.retired
                if is_in_scope and not has_key(project, source, key) and (source.entry.id, key) not in reported:
                    reported.add((source.entry.id, key))
                    hint = f"add it, or remove it from `required` under [{table_location.key_path[0]}]"
                    message = f'the entry "{source.entry.id}" needs `{key}`'
                    yield Problem("missing-key", message, source.location.locate_child("id"), hint)


def has_key(project: Project, source: EntrySource, key: str) -> bool:
    """Return whether `source` has a value for `key`, in its own table or from another file that supplies that key."""
    book = None if source.book_index is None else project.books[source.book_index][0]
    supplied_values = {
        "example": source.examples,
        "invariance": source.claims or source.has_unread_claims,
        "standing": isinstance(book, Volume) and book.standing,
    }
    return bool(getattr(source.entry, key) or supplied_values.get(key))


def _validate_required_key(key: str) -> Problem | None:
    defaults = {field.name: field.default for field in structs.fields(Entry)}
    if key not in defaults:
        return Problem("bad-value", f"`{key}` is not a key of [[entry]]", hint=suggest_closest_name(key, defaults))
    if defaults[key] is not NODEFAULT and defaults[key]:
        return Problem("bad-value", f"`{key}` has a default value, so it cannot be required", hint="remove it")
    return None
