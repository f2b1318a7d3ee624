"""Writing of the lock, reviews and baseline: sorted, in a format that git merges safely."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
lazy import tomli_w

from encyclopedia.cache.batches import BatchFormatter, split_into_stable_batches
from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.baseline import BASELINE_FILE, WarningKey
from encyclopedia.model.citation import Lock
from encyclopedia.model.project import FORMAT_VERSION, LOCK_FILE, REVIEWS_FILE
from encyclopedia.model.review import Reviews
from encyclopedia.write.atomic import replace_file

# Nearly all strings need no escaping, and this test is much faster than tomli-w.
_needs_no_escaping = re.compile(r'[^"\\\x00-\x1f\x7f]*').fullmatch
_is_bare_key = re.compile(r"[A-Za-z0-9_-]+").fullmatch


def write_lock(root: Path, old: Lock, new: Lock, cache: FunctionCache) -> str:
    """Write the lock file if `new` differs from `old`. Return the text that was written, or "" if none was."""
    return _write_state_file(root / LOCK_FILE, "What each citation pointed at, and what Lean verified", old, new, cache)


def write_reviews(root: Path, old: Reviews, new: Reviews, cache: FunctionCache) -> None:
    """Write the reviews file if `new` differs from `old`."""
    _write_state_file(root / REVIEWS_FILE, "Who reviewed what", old, new, cache)


def write_baseline(root: Path, rows: Mapping[WarningKey, list[str]]) -> None:
    """Write `rows` as the baseline file. Each is one line with its full dotted key, as in the lock.

    A blank line follows every row, so that git merges the removal of a row with an edit to its neighbour.
    """
    lines = [
        "# Known warnings, which are counted and not printed. Written by `encyclopedia baseline`: commit it.",
        f"version = {FORMAT_VERSION}",
        *(f"\n{'.'.join(map(_format_key, key))} = {_format_value(rows[key])}" for key in sorted(rows)),
    ]
    replace_file(Path(os.path.realpath(root / BASELINE_FILE)), "\n".join([*lines, ""]).encode())


def describe_lock_changes(old: Lock, new: Lock) -> tuple[str, ...]:
    """Return phrases such as "2 citations pinned" that describe how `new` differs from `old`."""
    page_ids = [page_id for page_id in {*old.pins, *new.pins} if old.pins.get(page_id) != new.pins.get(page_id)]
    old_pins, new_pins = (
        {(page_id, key): pin for page_id in page_ids for key, pin in lock.pins.get(page_id, {}).items()}
        for lock in (old, new)
    )
    common_keys = old_pins.keys() & new_pins.keys()
    changes = (
        (len(new_pins) - len(common_keys), "citation", "pinned"),
        (sum(old_pins[key] != new_pins[key] for key in common_keys), "pin", "tied to a commit"),
        (len(old_pins) - len(common_keys), "unused pin", "dropped"),
        (len(old.verified) - len(new.verified), "unused verification", "dropped"),
    )
    return tuple(f"{format_count(count, noun)} {action}" for count, noun, action in changes if count) or ("tidied",)


def _write_state_file(path: Path, title: str, old: Lock | Reviews, new: Lock | Reviews, cache: FunctionCache) -> str:
    """Write each pin, verification and review as one line with its full dotted key.

    A merge can then neither combine two reviews nor separate a hash from its line range, and keeping both sides of a
    conflict is always valid. Blank lines prevent conflicts between edits to adjacent pages.
    """
    formatter = BatchFormatter(cache, path.name)
    if new == old:
        return ""
    header = f"# {title}. Written by encyclopedia: commit it, and do not edit it."
    batches = formatter.format_batches(_format_rows, _split_tables(new))
    text = "\n".join([header, f"version = {new.version}", *batches, ""])
    # The read stage rejected a symlink that leaves the project, so the resolved path is inside it.
    replace_file(Path(os.path.realpath(path)), text.encode())
    return text


def _split_tables(state: Lock | Reviews) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the sorted rows of each top-level table in batches, each with the name of its table."""
    tables = msgspec.structs.asdict(state)
    for table_name in sorted(tables.keys() - {"version"}):
        row_keys = sorted(tables[table_name])
        for batch in split_into_stable_batches(row_keys):
            yield table_name, {key: tables[table_name][key] for key in row_keys[batch]}


def _format_rows(table_name: str, rows: dict[str, Any]) -> str:
    lines = []
    for row_key, row in msgspec.to_builtins(rows).items():
        prefix = f"{table_name}.{_format_key(row_key)}"
        if table_name == "pins":
            lines += ["", *(f"{prefix}.{_format_key(key)} = {_format_value(row[key])}" for key in sorted(row))]
        else:
            lines += ["", f"{prefix} = {_format_value(row)}"]
    return "\n".join(lines)


def _format_value(value: Any) -> str:
    if isinstance(value, str) and _needs_no_escaping(value):
        return f'"{value}"'
    if isinstance(value, dict):
        return "{ " + ", ".join([f"{_format_key(key)} = {_format_value(value[key])}" for key in sorted(value)]) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_value, value))}]"
    return tomli_w.dumps({"k": value}).removeprefix("k = ").removesuffix("\n")


def _format_key(key: str) -> str:
    return key if _is_bare_key(key) else _format_value(key)
