"""Summarize a resolved entry for the graph of prerequisites."""

from encyclopedia.model.prerequisites import EntryNode, ProofState
from encyclopedia.model.records import ResolvedEntry
from encyclopedia.model.sections import SectionId


def create_entry_node(resolved_entry: ResolvedEntry) -> EntryNode | None:
    """Return the node of `resolved_entry`, or None if all its fields would be empty."""
    proof_state, uses = _get_proof_state(resolved_entry), resolved_entry.book_uses
    if not (proof_state or resolved_entry.text_position):
        return None
    return EntryNode(
        resolved_entry.text_position,
        proof_state,
        tuple(dict.fromkeys([use.entry_id for use in uses])),
        tuple(dict.fromkeys([use.entry_id for use in uses if use.is_definition_use])),
        resolved_entry.blueprint,
    )


def _get_proof_state(resolved_entry: ResolvedEntry) -> ProofState:
    states = {record.state for record in resolved_entry.records if record.kind == "theorem"}
    blueprint = resolved_entry.blueprint
    if "incomplete" in states:
        return "incomplete"
    if SectionId.MACHINE_CHECKED in resolved_entry.unavailable_sections or (
        blueprint and blueprint.has_unsearched_names
    ):
        return "unavailable"
    if not states:
        return "undeclared" if blueprint else ""
    if blueprint and blueprint.lacks_declarations:
        return "partial"
    return "verified" if states == {"verified"} else "unverified"
