"""Format suggested settings as the TOML to add to each file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import to_builtins

from encyclopedia.commands.init.settings_text import format_setting
from encyclopedia.commands.init.suggestion_context import Suggestion
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.settings import Repo
from encyclopedia.read.project.settings import ROOT_TABLES
from encyclopedia.write.starter_files import format_toml_string

_TABLE_ORDER = (*ROOT_TABLES, "volume")


def format_suggestions(suggestions: Sequence[Suggestion]) -> dict[str, str]:
    """Return a TOML document for each file that `suggestions` concern, with the reasons as comments."""
    tables: dict[tuple[str, str], list[Suggestion]] = defaultdict(list)
    for suggestion in suggestions:
        tables[suggestion.location.file, str(suggestion.location.key_path[0])].append(suggestion)
    blocks_by_file: dict[str, list[str]] = defaultdict(list)
    for file, table in sorted(tables, key=lambda key: (key[0] != ENTRIES_FILE, key[0], _TABLE_ORDER.index(key[1]))):
        blocks_by_file[file].append("\n".join(_format_table(table, tables[file, table])))
    return {file: "\n\n".join(blocks) for file, blocks in blocks_by_file.items()}


def _format_table(table: str, suggestions: list[Suggestion]) -> Iterator[str]:
    """Yield the lines of `table`. A repository with `links` gets its own table, after the others."""
    yield f"[{table}]"
    previous_reason = ""
    for suggestion in sorted(suggestions, key=lambda item: isinstance(item.value, Repo) and bool(item.value.links)):
        key, value = _format_key(suggestion.key), suggestion.value
        is_own_table = isinstance(value, Repo) and bool(value.links)
        yield from [""] * is_own_table
        if suggestion.reason not in ("", previous_reason):
            yield f"# {' '.join(suggestion.reason.split())}"
        previous_reason = suggestion.reason
        if not isinstance(value, Repo):
            yield from format_setting(key, value) or [f"{key} = []"]
            continue
        fields = to_builtins(value)
        links = fields.pop("links", {})
        pairs = [f"{name} = {'true' if item is True else format_toml_string(item)}" for name, item in fields.items()]
        if is_own_table:
            yield from (f"[{table}.{key}]", *pairs)
            yield from (f"links.{_format_key(pattern)} = {format_toml_string(url)}" for pattern, url in links.items())
        else:
            yield f"{key} = {{ {', '.join(pairs)} }}"


def _format_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else format_toml_string(key)
