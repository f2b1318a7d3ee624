"""Compare a stored review with the current facts of its page."""

from collections import Counter
from collections.abc import Mapping
from itertools import count, takewhile

from msgspec.structs import replace

from encyclopedia.check.citations import quote_shell_argument
from encyclopedia.model.citation import CitationKey, CitationOccurrence, CitationResolution
from encyclopedia.model.review import Reason, Review, ReviewFact, ReviewFacts, ReviewState, get_numbered_name

_CAVEATS = {
    "ambiguous": "It is not known whether these changed before or after the review: {}.",
    "unknown": "The review is current for what it recorded, which leaves out: {}.",
}


def find_changed_facts(stored_hashes: dict[str, str], facts: dict[str, ReviewFact]) -> list[str]:
    """Return the names whose hash in `facts` differs from `stored_hashes`, or that only one of the two has."""
    names = dict.fromkeys((*facts, *stored_hashes))
    return [name for name in names if name not in facts or stored_hashes.get(name) != facts[name].content_hash]


def align_review(review: Review, facts: ReviewFacts) -> Review:
    """Return `review` with the baselines of `facts` added, and its unchanged See-also facts removed."""
    records, citation_texts = dict(review.records), dict(review.cited)
    for name, see_also in facts.see_also.items():
        unmatched_counts = Counter(fact.content_hash for fact in see_also)
        keys = takewhile(review.records.__contains__, (get_numbered_name(name, number) for number in count(1)))
        retained_count = 0
        for key in keys:
            stored_hash, reference = records.pop(key), citation_texts.pop(key, None)
            new_key = get_numbered_name(name, retained_count + 1)
            is_in_body = new_key in facts.records and facts.records[new_key].content_hash == stored_hash
            if unmatched_counts[stored_hash] and not is_in_body:
                unmatched_counts[stored_hash] -= 1
                continue
            retained_count += 1
            records[new_key] = stored_hash
            citation_texts |= {new_key: reference} if reference else {}
    baselines = {name: baseline.hash for name, baseline in facts.baselines.items()}
    return replace(review, records=baselines | records, cited=citation_texts)


def get_review_state(
    page_id: str,
    review: Review | None,
    facts: ReviewFacts | None,
    reviewed_date: str,
    occurrences: list[CitationOccurrence],
    resolutions: Mapping[CitationKey, CitationResolution],
) -> tuple[ReviewState, Reason | None]:
    """Return the state of the review of `page_id`, and the reason if it needs attention.

    `reviewed_date` is the page's `reviewed` key. A review that is "current" has a reason, of state "dated", if it may
    not cover some of `facts`.
    """
    command = f"run `encyclopedia review {quote_shell_argument(page_id)} --by NAME`"
    if review is None or facts is None:
        if reviewed_date:
            return "dated", Reason("dated", f"Dated {reviewed_date}, but changes since then are not tracked.", command)
        return "unreviewed", Reason("unreviewed", "Not yet reviewed.", command)
    review = align_review(review, facts)
    changed_fields = find_changed_facts(review.fields, facts.fields)
    changed_records = find_changed_facts(review.records, facts.records)
    # If the author points a reference at other text, that is an edit of the page, not a change of its record.
    current_references = {
        str(resolution.reference)
        for resolution in (resolutions[occurrence.citation_key] for occurrence in occurrences if occurrence.is_editable)
        if resolution.state == "ok" and not (resolution.pin and resolution.pin.repaired)
    }
    changed_fields += [
        name
        for name in changed_records
        if facts.citation_texts.get(name) in current_references - {review.cited.get(name)}
    ]
    remedy = f"read `encyclopedia status {quote_shell_argument(page_id)}`, then {command}"
    if changed_fields:
        return "changed", Reason(
            "changed", f"Edited after its review of {review.date}: {format_names(changed_fields)}.", remedy
        )
    if changed_records:
        names = [facts.citation_texts.get(name) or review.cited.get(name, name) for name in changed_records]
        return "suspect", Reason(
            "suspect",
            f"A record differs since its review of {review.date}: {format_names(names)}.",
            remedy,
            tuple([f"A record differs since the review: {name}." for name in names]),
        )
    for certainty, template in _CAVEATS.items():
        if names := [name for name, baseline in facts.baselines.items() if baseline.certainty == certainty]:
            return "current", Reason("dated", template.format(format_names(names)), command)
    return "current", None


def format_names(names: list[str]) -> str:
    """Join the first four `names`, and count the rest."""
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
