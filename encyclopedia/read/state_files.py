"""Read the lock, the reviews and the baseline. A file is rejected entirely if any part of it is invalid."""

import re
from collections.abc import Callable

import msgspec

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.baseline import BASELINE_FILE, WarningBaseline
from encyclopedia.model.citation import Lock, Pin, format_ranges, hash_text, parse_ranges
from encyclopedia.model.project import FORMAT_VERSION, LOCK_FILE, REVIEWS_FILE
from encyclopedia.model.review import Reviews
from encyclopedia.read.file_system import FileSystem, SourceReadError, decode_text
from encyclopedia.read.toml import parse_toml

_CONFLICT = re.compile(r"\n(<{7}|>{7}|={7}\n)")
_LONG_NUMBER = re.compile(r"\d{10}")
_COMMIT = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64})?")


def read_lock(file_system: FileSystem, cache: FunctionCache, problems: list[Problem]) -> Lock | None:
    """Return the lock: empty if the file is absent, and None if it is invalid and must not be overwritten."""
    lock = _read_state_file(file_system, LOCK_FILE, Lock, parse_lock, cache, problems)
    if lock is None:
        return None
    pins = dict(lock.pins)
    # `pending` remains if `pin` was interrupted. Apply the pending pins of each file that it had already rewritten.
    for file, versions in lock.pending.items():
        try:
            pending_pins = versions.get(hash_text(file_system.read_bytes(file) or b""), {})
        except SourceReadError:
            continue
        pins |= {page_id: pins.get(page_id, {}) | page_pins for page_id, page_pins in pending_pins.items()}
    return Lock(lock.version, pins, lock.verified)


def read_reviews(file_system: FileSystem, cache: FunctionCache, problems: list[Problem]) -> Reviews | None:
    """Return the reviews: empty if the file is absent, and None if it is invalid and must not be overwritten."""
    return _read_state_file(file_system, REVIEWS_FILE, Reviews, parse_reviews, cache, problems)


def read_baseline(file_system: FileSystem, cache: FunctionCache, problems: list[Problem]) -> WarningBaseline | None:
    """Return the baseline: empty if the file is absent, and None if it is invalid and must not be overwritten."""
    return _read_state_file(file_system, BASELINE_FILE, WarningBaseline, parse_baseline, cache, problems)


def _read_state_file[S: (Lock, Reviews, WarningBaseline)](
    file_system: FileSystem,
    file: str,
    struct_type: type[S],
    parse: Callable[[str], tuple[S | None, Problem | None]],
    cache: FunctionCache,
    problems: list[Problem],
) -> S | None:
    try:
        data = file_system.read_bytes(file)
        value, problem = (
            (struct_type(FORMAT_VERSION), None) if data is None else cache.call(parse, decode_text(data, file))
        )
    except SourceReadError as error:
        value, problem = None, _create_invalid_file_problem(file, error.problem.message)
    problems += [problem] if problem else []
    return value


def parse_lock(text: str) -> tuple[Lock | None, Problem | None]:
    """Return the lock in `text` and None, or None and the problem that makes it invalid."""
    lock = _parse_state_file(text, LOCK_FILE, Lock)
    if isinstance(lock, Problem):
        return None, lock
    for pins in (
        lock.pins,
        *(pending_pins for versions in lock.pending.values() for pending_pins in versions.values()),
    ):
        for page_id, page_pins in pins.items():
            for key, pin in page_pins.items():
                if not _is_valid_pin(pin):
                    return None, _create_invalid_file_problem(
                        LOCK_FILE, f'the pin of "{key}" in "{page_id}" is damaged'
                    )
    return lock, None


def _is_valid_pin(pin: Pin) -> bool:
    ranges = parse_ranges(pin.lines) if not _LONG_NUMBER.search(pin.lines) else ()
    is_canonical = format_ranges(ranges) == pin.lines and all(1 <= first <= last for first, last in ranges)
    return is_canonical and pin.lines.count(",") == pin.hash.count(",") and _COMMIT.fullmatch(pin.commit) is not None


def parse_reviews(text: str) -> tuple[Reviews | None, Problem | None]:
    """Return the reviews in `text` and None, or None and the problem that makes them invalid."""
    reviews = _parse_state_file(text, REVIEWS_FILE, Reviews)
    return (None, reviews) if isinstance(reviews, Problem) else (reviews, None)


def parse_baseline(text: str) -> tuple[WarningBaseline | None, Problem | None]:
    """Return the baseline in `text` and None, or None and the problem that makes it invalid."""
    baseline = _parse_state_file(text, BASELINE_FILE, WarningBaseline)
    return (None, baseline) if isinstance(baseline, Problem) else (baseline, None)


def _parse_state_file[S: (Lock, Reviews, WarningBaseline)](text: str, file: str, struct_type: type[S]) -> S | Problem:
    problems: list[Problem] = []
    if conflict := _CONFLICT.search(f"\n{text}\n"):
        location = SourceLocation(file, (), text.count("\n", 0, conflict.start()) + 1, 1, 7)
        hint = "finish the merge: keep the lines of both sides, but only one of two lines that have the same name"
        return Problem("bad-stored-file", f"{file} holds a merge conflict", location, hint)
    if (table := parse_toml(text, problems, file)) is None:
        return _create_invalid_file_problem(file, problems[-1].message, problems[-1].location)
    if type(version := table.get("version")) is not int or version < 1:
        return _create_invalid_file_problem(file, "it gives no format version")
    if version > FORMAT_VERSION:
        message = f"{file} has format version {version}, and this release reads up to {FORMAT_VERSION}"
        return Problem("bad-stored-file", message, SourceLocation(file), "upgrade encyclopedia")
    try:
        return msgspec.convert(table, struct_type)
    except msgspec.ValidationError as error:
        return _create_invalid_file_problem(file, str(error), _locate_invalid_line(text, file, struct_type))


def _locate_invalid_line(text: str, file: str, struct_type: type[msgspec.Struct]) -> SourceLocation:
    """Return the location of the first line of `text` that is valid TOML on its own but is not a valid row."""
    for line_number, line in enumerate(text.split("\n"), 1):
        try:
            msgspec.convert({"version": FORMAT_VERSION} | (parse_toml(line, []) or {}), struct_type)
        except msgspec.ValidationError:
            return SourceLocation(file, (), line_number, 1, len(line))
    return SourceLocation(file)


def _create_invalid_file_problem(file: str, reason: str, location: SourceLocation | None = None) -> Problem:
    hint = f"if a merge left two lines of one name, delete one; or restore it: git checkout -- {file}"
    return Problem("bad-stored-file", f"{file} cannot be read: {reason}", location or SourceLocation(file), hint)
