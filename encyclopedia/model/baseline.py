"""The stored baseline of known warnings, and its comparison with the current diagnostics."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.diagnostics import Diagnostic
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.citation import hash_text

BASELINE_FILE = "encyclopedia.baseline"
# These report that a source changed after it was pinned, verified or reviewed, or that such a record is unreadable.
NEVER_BASELINED_CODES = frozenset(
    (
        *("citation-moved", "citation-changed", "citation-gone", "stale-verification"),
        *("review-changed", "review-suspect", "bad-stored-file", "fixed-warning"),
    )
)

# The first alternative matches quoted text, which is the user's and is kept. The others depend on the position of a
# text or on the size of a file.
_VOLATILE_TEXT = re.compile(
    r'(?P<quoted>"[^"]*")'
    r"|(?P<path>[\w\])]/[^\s:]*[^\s:\d]\d*|\.[A-Za-z]\w*):\d+(?:[-,:]\d+)*"
    r"|(?P<position>\b(?:lines?|columns?) )\d+(?:[-,]\d+)*"
    r"|\b\d[\d,]*(?P<unit> (?:line|byte|character))s?\b"
    r"|(?P<commit>\bat )(?=[a-f]*\d)[0-9a-f]{7,64}\b"
)
_FINGERPRINT_LENGTH = 6

ScopeKind = Literal["entry", "file", "repo"]
# The fingerprints of a warning's occurrences, by scope name, then code, then message.
WarningTable = dict[str, dict[str, dict[str, tuple[str, ...]]]]


class WarningKey(NamedTuple):
    """The identity of a warning. `scope` is an entry's id, a path in the project, or `repo/path`, by `scope_kind`."""

    scope_kind: ScopeKind
    scope: str
    code: str
    message: str


class WarningBaseline(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The content of the baseline file, with one table for each `ScopeKind`."""

    version: int
    entry: WarningTable = {}
    file: WarningTable = {}
    repo: WarningTable = {}

    def iterate_rows(self) -> Iterator[tuple[WarningKey, tuple[str, ...]]]:
        """Yield each stored key, as it is written, with its fingerprints."""
        tables: dict[ScopeKind, WarningTable] = {"entry": self.entry, "file": self.file, "repo": self.repo}
        for scope_kind, table in tables.items():
            for scope, messages_by_code in table.items():
                for code, messages in messages_by_code.items():
                    for message, fingerprints in messages.items():
                        yield WarningKey(scope_kind, scope, code, message), fingerprints

    def get_fingerprints_by_key(self) -> dict[WarningKey, list[str]]:
        """Return the rows with their messages normalized again, since a later release may normalize more of them."""
        fingerprints_by_key: dict[WarningKey, list[str]] = defaultdict(list)
        for key, fingerprints in self.iterate_rows():
            fingerprints_by_key[key._replace(message=normalize_message(key.message))] += fingerprints
        return dict(fingerprints_by_key)


class Diagnostics(tuple[Diagnostic, ...]):
    """The diagnostics to report. `baselined_count` is the number of warnings that the baseline omitted."""

    baselined_count: int

    def __new__(cls, diagnostics: Iterable[Diagnostic] = (), baselined_count: int = 0) -> Self:
        instance = super().__new__(cls, diagnostics)
        instance.baselined_count = baselined_count
        return instance


def normalize_message(message: str) -> str:
    """Return `message` without line numbers, file sizes and commit ids. The function is idempotent."""

    def replace_match(match: re.Match[str]) -> str:
        if match["unit"]:
            return f"N{match['unit']}s"
        return match["quoted"] or match["path"] or f"{match['position'] or match['commit']}N"

    return _VOLATILE_TEXT.sub(replace_match, " ".join(message.split()))


def is_baseline_eligible(diagnostic: Diagnostic) -> bool:
    """Return whether the baseline may omit `diagnostic`."""
    return diagnostic.severity == "warning" and diagnostic.code not in NEVER_BASELINED_CODES


def compute_fingerprint(diagnostic: Diagnostic) -> str:
    """Return a short hash of the source line of `diagnostic`, ignoring whitespace and digits, which `pin` rewrites."""
    return hash_text(re.sub(r"[\s\d]+", "", diagnostic.source))[:_FINGERPRINT_LENGTH]


def select_new_occurrences(occurrences: list[Diagnostic], fingerprints: list[str]) -> dict[Diagnostic, Diagnostic]:
    """Map each of `occurrences` of one warning that exceeds the stored count to the diagnostic to report for it.

    The length of `fingerprints` is the count. Their values decide only which occurrences are the new ones.
    """
    excess_count = len(occurrences) - len(fingerprints)
    if excess_count <= 0 or not fingerprints:
        return {occurrence: occurrence for occurrence in occurrences[: max(excess_count, 0)]}
    remaining_counts, unmatched = Counter(fingerprints), []
    for occurrence in occurrences:
        remaining_counts[fingerprint := compute_fingerprint(occurrence)] -= 1
        if remaining_counts[fingerprint] < 0:
            unmatched.append(occurrence)
    new_occurrences = dict.fromkeys(unmatched[-excess_count:])
    other_lines = dict.fromkeys(str(occurrence.line) for occurrence in occurrences if occurrence not in new_occurrences)
    count = format_count(len(fingerprints), "occurrence")
    remark = f"the baseline allows {count} of this warning: see also line {', '.join(list(other_lines)[:10])}"
    return {
        occurrence: replace(occurrence, hint=f"{occurrence.hint} ({remark})" if occurrence.hint else remark)
        for occurrence in new_occurrences
    }
