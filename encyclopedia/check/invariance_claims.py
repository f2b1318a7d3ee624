"""Determine the outcome and level of each invariance claim."""

from msgspec.structs import replace

from encyclopedia.check.references import ReferenceResolver
from encyclopedia.diagnostics import Problem
from encyclopedia.model.entry import Invariance
from encyclopedia.model.markup import CitationView, ResolvedMarkup
from encyclopedia.model.records import Record, Tone

_NOT_RUN_REMARK = "The outcome rests on the cited record; the build did not run it."


def check_invariance_claim(
    record: Record,
    claim: Invariance,
    texts: tuple[ResolvedMarkup, ...],
    resolver: ReferenceResolver,
    problems: list[Problem],
) -> Record:
    """Return `record` with its outcome.

    Only a claim that the build runs counts as checked. A claim with neither a run nor a record is "predicted".
    """
    outcome = str(claim.outcome or "predicted")
    if claim.metric or claim.under:
        trial, trial_problems = resolver.computed_checks.run_invariance_trial(claim)
        problems += (problem.resolve_location(record.location) for problem in trial_problems)
        if trial is None:
            return _set_outcome(record, "predicted", "doubtful", "The build could not run this claim.")
        transformation = trial.transformation[0].lower() + trial.transformation[1:]
        remark = f"The build ran this on {claim.metric}: {transformation}. {trial.detail}"
        return _set_outcome(record, trial.outcome, "bad" if trial.outcome == "failed" else "good", remark)
    if not claim.record and outcome != "predicted":
        hint = "give it a `record` that shows this, or a `metric` and `under` to run"
        message = f'nothing shows that this claim is "{outcome}"'
        problems.append(Problem("bad-invariance", message, record.location.locate_child("outcome"), hint))
        outcome = "failed" if outcome == "failed" else "predicted"
    elif claim.outcome is None:
        hint = "give it an `outcome`, or a `metric` and `under` to run"
        problems.append(Problem("bad-invariance", "this claim has no outcome", record.location, hint))
    if outcome == "failed":
        return _set_outcome(record, outcome, "bad")
    if outcome == "predicted":
        return _set_outcome(record, outcome, "doubtful", "Not checked: no test has given an outcome.")

    record_texts = [text for source, text in zip(record.markup_sources, texts, strict=True) if source.role == "Record"]
    citations = [
        slot_value for text in record_texts for slot_value in text.slot_values if isinstance(slot_value, CitationView)
    ]
    if not citations:
        return _set_outcome(record, outcome, "doubtful", "Not checked: its record is not a citation that can be read.")
    if any(citation.state == "external" for citation in citations):
        return _set_outcome(record, outcome, "doubtful", "Not checked: its record is in an external repository.")
    if any(citation.state not in ("ok", "moved") for citation in citations):
        return _set_outcome(record, outcome, "doubtful", "The record that showed this cannot be read as it was cited.")
    if outcome != "boundary" and (failure := next(filter(None, (citation.failure for citation in citations)), "")):
        message = f'this claim is said to be "{outcome}", but its record holds {failure}'
        problems.append(
            Problem("failed-record", message, record.location.locate_child("record"), "cite another record")
        )
        return _set_outcome(record, "unsupported", "bad", f"It is stated as {outcome}, but its record holds {failure}.")
    return _set_outcome(record, outcome, "", _NOT_RUN_REMARK)


def _set_outcome(record: Record, outcome: str, tone: Tone, remark: str = "") -> Record:
    is_stated = tone in ("", "doubtful") and outcome != "predicted"
    return replace(
        record, state=outcome, verdict=f"stated as {outcome}" if is_stated else outcome, tone=tone, annotation=remark
    )
