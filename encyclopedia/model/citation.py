"""Citations: their syntax, their pins in the lock, and the results of tracking them."""

import posixpath
import re
from collections.abc import Container, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.lean import LeanVerdict

LineRanges = tuple[tuple[int, int], ...]
CitationState = Literal["ok", "moved", "changed", "gone", "unavailable", "broken", "external"]

_DASH = "[-‐‑‒–—−]"
_RANGE = rf"L?\d{{1,9}}(?: ?{_DASH} ?L?\d{{1,9}})?"
# The lines and commit that follow the path. The path ends at the first match.
REFERENCE_SUFFIX_PATTERN = re.compile(
    rf"(?:(?:: ?|#(?=L))(?P<lines>{_RANGE}(?:, ?{_RANGE})*))?(?: ?@(?P<commit>[^\s@:/\\]+))?$"
)
_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}")
_GLOB_OR_COMMAND = re.compile(r"[*?<>{}$…|]|\.\.\.|::| --?\w")
_MAX_REFERENCE_LENGTH = 1000


class Reference(Struct, frozen=True, array_like=True, gc=False):
    """A parsed `repo/path:lines@commit`. Empty `ranges` means the entire file."""

    repo: str
    path: str
    ranges: LineRanges = ()
    commit: str = ""

    def __str__(self) -> str:
        lines = f":{format_ranges(self.ranges)}" if self.ranges else ""
        return f"{self.repo}/{self.path}{lines}" + (f"@{self.commit}" if self.commit else "")


@lru_cache(maxsize=1 << 16)
def parse_reference(text: str) -> Reference | None:
    """Parse a citation in any supported spelling. Return None if `text` has no repository and path."""
    repo, slash, rest = text.strip().replace("\\", "/").partition("/")
    if not slash or not repo.strip(".") or len(text) > _MAX_REFERENCE_LENGTH or "\n" in rest:
        return None
    suffix = REFERENCE_SUFFIX_PATTERN.search(rest)
    assert suffix is not None
    path, commit = rest[: suffix.start()], suffix["commit"] or ""
    if commit and not suffix["lines"] and not _COMMIT_ID.fullmatch(commit) and "." not in posixpath.basename(path):
        path, commit = rest, ""  # A name such as plot@2x.png.
    return Reference(repo, posixpath.normpath(path.lstrip("/")), parse_ranges(suffix["lines"] or ""), commit)


def parse_code_span_reference(code: str, repos: Container[str]) -> Reference | None:
    """Return the citation in the code span `code`, or None. A glob or a command is no citation."""
    reference = parse_reference(code)
    if reference is None or reference.repo not in repos:
        return None
    return reference if reference.ranges or reference.commit or not _GLOB_OR_COMMAND.search(reference.path) else None


@lru_cache(maxsize=1 << 14)
def parse_ranges(lines: str) -> LineRanges:
    """Parse line ranges such as "2,111-114"."""
    parts = (re.findall(r"\d+", part) for part in lines.split(","))
    return tuple((int(bounds[0]), int(bounds[-1])) for bounds in parts if bounds)


@lru_cache(maxsize=1 << 14)
def format_ranges(ranges: LineRanges) -> str:
    """Format `ranges` as in "2,111-114"."""
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)


def hash_text(text: str | bytes) -> str:
    """Return the hash of `text` that the lock and the reviews store."""
    return sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:20]


def hash_as_commented(raw_hash: str) -> str:
    """Return the hash that a review stores for text that has `raw_hash` and is enclosed in a comment."""
    return hash_text(f"commented {raw_hash}")


def contains_reference(text: str, reference: Reference) -> bool:
    """Return whether unparsed `text` contains `reference` in any supported spelling."""
    path = r"[/\\]+(?:\.[/\\]+)*".join(map(re.escape, (reference.repo, *reference.path.split("/"))))
    matches = re.finditer(rf"{path}(?![\w/-]|\.\w)(?:(?:: ?|#(?=L))({_RANGE}(?:, ?{_RANGE})*))?", text)
    return any(parse_ranges(match[1] or "") == reference.ranges for match in matches)


class Pin(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The cited text at the time it was pinned. `hash` has one hash for each range, joined by commas.

    `path` is set if it differs from the reference's. `repeated` means that the file contained the text more than once.
    `repaired` marks a pin that the `pin` command rewrote or accepted, so its lines are not those of an earlier commit.
    `commented` means that a comment which opens outside the pinned lines already covered some of them.
    """

    hash: str
    lines: str = ""
    commit: str = ""
    path: str = ""
    repeated: bool = False
    repaired: bool = False
    commented: bool = False


# Pins by page id (an entry's id or an article's address), then by `CitationKey.lock_key`.
PinsByPage = dict[str, dict[str, Pin]]


class Verification(Struct, frozen=True, forbid_unknown_fields=True):
    """Lean's verdicts on one file's theorems. They are valid while the Lean project's sources hash to `sources`."""

    sources: str
    lean: str
    theorems: dict[str, LeanVerdict]


class Lock(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The content of encyclopedia.lock.

    `pending` maps a file, then the hash that it will have after the `pin` command has rewritten it, to pins.
    """

    version: int
    pins: PinsByPage = {}
    verified: dict[str, Verification] = {}
    pending: dict[str, dict[str, PinsByPage]] = {}


class CitationKey(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """One reference on one page. `as_of_commit` is the commit that a registry's references were written against."""

    page_id: str
    reference: Reference
    as_of_commit: str = ""

    @property
    def lock_key(self) -> str:
        """The key of this citation's pin in the lock."""
        return f"{self.reference} as of {self.as_of_commit}" if self.as_of_commit else str(self.reference)

    def replace_repository(self, name: str) -> CitationKey:
        """Return the citation of the same path and lines in the repository `name`."""
        return CitationKey(self.page_id, replace(self.reference, repo=name), self.as_of_commit)


def parse_pin_key(page_id: str, lock_key: str) -> CitationKey | None:
    """Return the citation of `page_id` that has `lock_key`, or None if `lock_key` is malformed."""
    reference_text, separator, as_of_commit = lock_key.rpartition(" as of ")
    if not separator or " " in as_of_commit or ":" in as_of_commit:
        reference_text, as_of_commit = lock_key, ""
    reference = parse_reference(reference_text)
    return CitationKey(page_id, reference, as_of_commit) if reference else None


class CitationOccurrence(Struct, frozen=True, gc=False):
    """A location at which a citation is written.

    `part_name` names the field or record, and `is_editable` says whether the `pin` command may rewrite the citation.
    """

    citation_key: CitationKey
    location: SourceLocation
    part_name: str
    is_editable: bool


class CitedFailure(Struct, frozen=True, array_like=True, gc=False):
    """A failed ledger row or an incomplete theorem in a cited file. `kind` is a noun such as "refuted ledger row"."""

    kind: str
    name: str
    first_line: int
    last_line: int


def describe_failures(failures: Sequence[CitedFailure]) -> str:
    """Name the first three `failures` and count the rest. Return "" if there are none."""
    names = ", ".join(f"the {failure.kind} {failure.name}" for failure in failures[:3])
    return f"{names} and {len(failures) - 3} more" if len(failures) > 3 else names


class CitationResolution(Struct, frozen=True, array_like=True, gc=False):
    """The result of tracking a citation.

    `path`, `ranges` and `text` are the current ones, and `pin` is what the lock should store. `error` has no location
    yet, and `uncertainty_reason` says what could not be determined. `commit` is the full id of the reference's
    `@commit`. `public_text` is `text` without comments, for quotations and number checks. `fetch_hint` says how to
    obtain the pinned version, if this clone lacks it.
    """

    reference: Reference
    state: CitationState
    path: str = ""
    ranges: LineRanges = ()
    text: str = ""
    content_hash: str = ""
    pin: Pin | None = None
    pinned_text: str | None = None
    error: Problem | None = None
    uncertainty_reason: str = ""
    commit: str = ""
    public_text: str = ""
    failures: tuple[CitedFailure, ...] = ()
    fetch_hint: str = ""

    @property
    def current_reference(self) -> Reference:
        """The reference with the current path and ranges."""
        return Reference(self.reference.repo, self.path, self.ranges, self.reference.commit)
