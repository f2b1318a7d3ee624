"""The state of an entry in a few words, as graphs and lists of prerequisites show it."""

from collections.abc import Iterable

from encyclopedia.model.list_views import PageListRow
from encyclopedia.model.prerequisites import EntryNode, ProofState
from encyclopedia.model.records import Tone
from encyclopedia.model.review import Status
from encyclopedia.model.stage_results import CheckResult, ReadResult
from encyclopedia.model.words import format_word

# In the order of a progress bar.
PROOF_TONES: dict[ProofState, Tone] = {
    "verified": "good",
    "unverified": "doubtful",
    "partial": "doubtful",
    "incomplete": "bad",
    "unavailable": "doubtful",
    "undeclared": "",
}
_NAMED_FAILURES = ("gone", "drifted", "suspect", "changed", "unsupported")


def build_state_row(entry_id: str, sources: ReadResult, check_result: CheckResult) -> PageListRow:
    """Return a link to `entry_id` whose note is the entry's state."""
    target = check_result.link_targets[entry_id]
    if not target.is_listed:
        return PageListRow(target.link, "", format_state("retired"), "bad")
    state, tone = _select_state(check_result.statuses[entry_id], sources.get_entry_node(entry_id))
    return PageListRow(target.link, "", format_state(state), tone)


def format_state(state: str) -> str:
    """Return the label of `state`, such as a `ProofState`, in the site's words."""
    return format_word(f"node_state.{state}")


def format_state_counts(counts: Iterable[tuple[str, int]]) -> str:
    """Return the pairs `counts` of a label and a number as a list that starts a sentence."""
    text = ", ".join([format_word("graph.state_count", state=label, count=count) for label, count in counts])
    return text[:1].upper() + text[1:]


def has_incomplete_proof(status: Status) -> bool:
    """Return whether the page of `status` cites a Lean proof that has a gap."""
    return any(reason.state == "incomplete" for reason in status.reasons)


def _select_state(status: Status, node: EntryNode) -> tuple[str, Tone]:
    """Return the first that applies of a failure, the state of the proof, and the state of the review."""
    if has_incomplete_proof(status):
        return "incomplete", "bad"
    if status.is_failing:
        return status.state if status.state in _NAMED_FAILURES else "error", "bad"
    if node.proof_state == "verified" and not node.blueprint:
        # Here the theorems are evidence for the entry, and not a formalization of it.
        return "proof_verified", "good"
    if node.proof_state or status.state == "unavailable":
        return node.proof_state or "unavailable", PROOF_TONES[node.proof_state or "unavailable"]
    if status.review == "dated":
        return "dated", "doubtful"
    return "reviewed" if status.review == "current" else "unreviewed", ""
