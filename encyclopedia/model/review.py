"""Stored reviews, the facts that they cover, and the status of each page."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from encyclopedia.model.citation import hash_text

ReviewState = Literal["unreviewed", "dated", "current", "changed", "suspect"]


class Review(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A page's reviewer and review date, with a hash for each field and each record.

    `cited` has the text of each citation and `commits` each repository's commit, to retrieve the reviewed text.
    """

    by: str
    date: str
    commits: dict[str, str] = {}
    fields: dict[str, str] = {}
    records: dict[str, str] = {}
    cited: dict[str, str] = {}


class Reviews(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The content of reviews.toml. `review` is keyed by page id."""

    version: int
    review: dict[str, Review] = {}


class ReviewFact(Struct, frozen=True, gc=False):
    """The hash that a review stores, and the text that a diff shows for it."""

    text: str
    content_hash: str


def create_fact(text: str) -> ReviewFact:
    """Return the fact whose hash is that of `text`."""
    return ReviewFact(text, hash_text(text))


class Baseline(Struct, frozen=True, gc=False):
    """A substitute for a hash that an older review did not store.

    `certainty` is "ambiguous" if the fact changed around the time of the review, and "unknown" if git cannot tell.
    """

    hash: str
    certainty: Literal["known", "ambiguous", "unknown"] = "known"


class ReviewFacts(Struct, frozen=True):
    """The facts that a review covers, by name, and the text of each citation among the `records`.

    `see_also` holds the facts under See also, by unnumbered name. A review does not cover them, but an older one stored
    them. `baselines` holds the `records` that an older review did not store.
    """

    fields: dict[str, ReviewFact]
    records: dict[str, ReviewFact]
    citation_texts: dict[str, str]
    see_also: dict[str, list[ReviewFact]] = {}
    baselines: dict[str, Baseline] = {}


def get_numbered_name(name: str, number: int) -> str:
    """Return the key of the fact that is the `number`th, from 1, to have `name`."""
    return name if number == 1 else f"{name} ({number})"


def get_fact_hashes(facts: dict[str, ReviewFact]) -> dict[str, str]:
    """Return the hash of each of `facts`, as a review stores them."""
    return {name: fact.content_hash for name, fact in facts.items()}


class CitationStatus(Struct, frozen=True, gc=False):
    """The `state` of the citation `ref`, with its current `lines` and `path`."""

    ref: str
    state: str
    lines: str
    path: str


class TheoremStatus(Struct, frozen=True, gc=False):
    """The `state` of the Lean declaration `name`: found, external, incomplete or verified."""

    name: str
    state: str
    kind: str = "theorem"
    # Whether `name` was inferred from `to_additive`, and Lean has not confirmed it.
    inferred: bool = False


class ExampleStatus(Struct, frozen=True, gc=False):
    """The `state` of an example: checked, partly-checked, unchecked or wrong."""

    state: str


class IdentityStatus(Struct, frozen=True, gc=False):
    """The `state` of an identity: checked, partly-checked, unchecked or wrong."""

    state: str


class LedgerStatus(Struct, frozen=True, gc=False):
    """The `state` of the ledger row `key`: supporting, qualified, refuted, mixed or unclassified."""

    key: str
    state: str


class MeasurementStatus(Struct, frozen=True, gc=False):
    """Whether a measurement's numbers are in its source. `state` is found, not-found or unchecked."""

    state: str


class Reason(Struct, frozen=True, gc=False):
    """Why a page needs attention, and the `remedy`. `message` quotes no record.

    `causes` has one sentence for each root cause, which is the same on every page that it affects. It is empty if the
    reason concerns this page alone.
    """

    state: str
    message: str
    remedy: str
    causes: tuple[str, ...] = ()


class Status(Struct, frozen=True):
    """The status of one entry or article. `reasons` are sorted by severity, and `state` is the most severe, or "ok"."""

    id: str
    title: str
    state: str
    review: ReviewState
    reviewed_by: str = ""
    reviewed_on: str = ""
    citations: tuple[CitationStatus, ...] = ()
    theorems: tuple[TheoremStatus, ...] = ()
    examples: tuple[ExampleStatus, ...] = ()
    reasons: tuple[Reason, ...] = ()
    ledger: tuple[LedgerStatus, ...] = ()
    measurements: tuple[MeasurementStatus, ...] = ()
    identities: tuple[IdentityStatus, ...] = ()
    # The ids of the direct prerequisites and dependents, in reading order.
    requires: tuple[str, ...] = ()
    required_by: tuple[str, ...] = ()

    @property
    def is_tracked(self) -> bool:
        """Whether an article has anything to report, beyond not having been reviewed."""
        return bool(self.citations or self.examples) or (self.review, self.state) != ("unreviewed", "unreviewed")

    @property
    def is_failing(self) -> bool:
        """Whether something that the page relies on no longer holds."""
        return self.state in FAILING_STATES


# The values of `Status.state`, most severe first.
STATE_LABELS = {
    "error": "Errors",
    "gone": "Cited text deleted",
    "drifted": "Cited text changed",
    "suspect": "A record changed since the review",
    "changed": "Edited since the review",
    "unsupported": "A record does not support its claim",
    "incomplete": "A proof is incomplete",
    "unavailable": "Records not available",
    "moved": "Cited text moved",
    "unverified": "Theorems not checked by Lean",
    "unreviewed": "Not yet reviewed",
    "dated": "Review not tracked",
    "ok": "Reviewed and current",
}
STATES_BY_SEVERITY = tuple(STATE_LABELS)
FAILING_STATES = STATES_BY_SEVERITY[: STATES_BY_SEVERITY.index("unavailable")]


def sort_by_severity(statuses: Iterable[Status]) -> list[Status]:
    """Return `statuses` sorted by state, most severe first, and then by id."""
    return sorted(statuses, key=lambda status: (STATES_BY_SEVERITY.index(status.state), status.id))
