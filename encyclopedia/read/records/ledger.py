"""Read the rows of the claims ledger, and classify each by its Class and Status cells."""

import re
from functools import lru_cache

from msgspec import Struct

from encyclopedia.markdown.row_index import find_key_column, strip_markup
from encyclopedia.markdown.splitting import extract_first_sentence
from encyclopedia.markdown.tables import TableRow, parse_table_rows
from encyclopedia.model.records import LedgerState
from encyclopedia.read.privacy.public_text import get_joined_lines

SUPPORTING_CLASSES = ("proved", "demonstrated", "replicated", "predicted", "exploratory")
# An entry shows a longer claim as its first sentence.
MAX_CLAIM_LENGTH = 1000
MAX_STATUS_LENGTH = 200

_SUPPORTING = "|".join(SUPPORTING_CLASSES)
_DISPROOF = r"refut(?:ed|es|ation)|falsified|disprove[dn]"
_FAILURE = (
    rf"(?:{_DISPROOF}|miss(?:ed|es)?|void(?:ed)?|witness|revised|partial(?:ly)?|negative|fail(?:s|ed|ure)?"
    r"|retracted|withdrawn|not (?:confirmed|supported))(?![a-z])"
)
# A class is a name in brackets, or the first word of its cell.
_SUPPORTING_CLASS = re.compile(rf"\[ ?({_SUPPORTING}) ?\]|^\W*({_SUPPORTING})\b", re.IGNORECASE)
# The bracket precedes the lookbehinds, because `re` searches much faster for a pattern that starts with a literal.
BRACKETED_FAILURE = re.compile(rf"\[(?<!not \[)(?<!never \[) ?{_FAILURE}[a-z -]*\](?! ?\(?\?)", re.IGNORECASE)
# "Refuted by run 7" starts with a class, but "Failed to refute" and "Partial results follow" do not.
_LEADING_FAILURE = rf"^\W*?(?<!\[){_FAILURE}(?! +(?!(?:after|as|at|because|by|in|on)\b)[a-z])"
_FAILURE_CLASS = re.compile(f"{BRACKETED_FAILURE.pattern}|{_LEADING_FAILURE}", re.IGNORECASE)
# In a Class cell, a failure may also be an outcome: a word in capitals, the words after an arrow, or a cross.
_FAILURE_OUTCOME = re.compile(
    rf"(?<!\w)(?<!(?i:not) )(?=[A-Z]{{3}})(?i:{_FAILURE})|(?:→|->) ?(?:\w+ )?(?<!not )(?i:{_FAILURE})|[❌✗✘]"
)
_ONLY_SEPARATORS = re.compile(r"(?:[\s.,;·/+&✅✓✔\ufe0f—-]|\[x\])*")
_STRIKETHROUGH = re.compile(r"~~[^~]+~~|<(s|del)>.*?</\1>")
_LINK_TARGET = re.compile(r"\]\([^()]*\)|https?://\S+")
_BRACKETED_START = re.compile(r"[*`_ ]*\[[a-z -]+\](?!\()")


class LedgerRow(Struct, frozen=True, array_like=True, gc=False):
    """A ledger row. `claim` and `details` are Markdown; `details` has the heading and text of each displayed cell.

    `verdict` is the label of `state` on a page. `match_text` is searched for the entry's name, and a review hashes
    `review_text`.
    """

    key: str
    line: int
    claim: str
    state: LedgerState
    verdict: str
    details: tuple[tuple[str, str], ...]
    match_text: str
    review_text: str
    # The complete text, if `claim` is shortened.
    full_claim: str = ""


def classify_cells(class_cell: str, *status_cells: str) -> LedgerState:
    """Return the state of a row. Any word beside a supporting class qualifies it, whatever the word means."""
    cells = (class_cell, *status_cells)
    if _find_failures(*cells):
        return "mixed" if any(_SUPPORTING_CLASS.search(_get_unstruck_text(cell)) for cell in cells) else "refuted"
    texts = [strip_markup(cell) for cell in cells]
    if not any(map(_SUPPORTING_CLASS.search, texts)):
        return "unclassified"
    remainder = "".join(_SUPPORTING_CLASS.sub(_remove_class_name, text) for text in texts)
    has_strikethrough = any(map(_STRIKETHROUGH.search, cells))
    return "supporting" if _ONLY_SEPARATORS.fullmatch(remainder) and not has_strikethrough else "qualified"


def _find_failures(class_cell: str, *status_cells: str) -> list[str]:
    """Return each failure class in the cells, and each failed outcome in `class_cell`."""
    texts = [_get_unstruck_text(cell) for cell in (class_cell, *status_cells)]
    return [failure for text in texts for failure in _FAILURE_CLASS.findall(text)] + _FAILURE_OUTCOME.findall(texts[0])


def _get_unstruck_text(cell: str) -> str:
    return strip_markup(_STRIKETHROUGH.sub("", cell))


def _remove_class_name(match: re.Match[str]) -> str:
    return "" if match[1] else match[0].removesuffix(match[2])


def read_ledger(text: str, path: str = "ledger.md") -> tuple[LedgerRow, ...]:
    """Return every row of `text` that has a key. The suffix of `path` selects the comment syntax."""
    rows = map(_parse_row, parse_table_rows(get_joined_lines(text, path)))
    return tuple(row for row in rows if row.key)


@lru_cache(maxsize=64)
def _parse_header(header: tuple[str, ...]) -> tuple[tuple[str, ...], int, int, tuple[int, ...], tuple[int, ...]]:
    """Return the headings without markup, and the indexes of the key, claim, class and evidence columns."""
    headings, key_index = tuple(map(strip_markup, header)), find_key_column(header)

    def find_columns(*words: str) -> tuple[int, ...]:
        columns = [(index, heading) for index, heading in enumerate(headings) if index != key_index]
        matches = (index for word in words for index, heading in columns if re.search(rf"(?i)\b{word}s?\b", heading))
        return tuple(dict.fromkeys(matches))

    class_indexes = find_columns("class", "status", "verdict")
    claim_indexes = (index for index in find_columns("claim", "statement") if index not in class_indexes)
    evidence_indexes = find_columns("evidence", "proof", "theorem")
    return headings, key_index, next(claim_indexes, key_index + 1), class_indexes, evidence_indexes


def _parse_row(row: TableRow) -> LedgerRow:
    headings, key_index, claim_index, header_class_indexes, evidence_columns = _parse_header(row.header)
    class_indexes = list(header_class_indexes)
    cells = _realign_cells(row, claim_index, class_indexes)
    is_aligned = len(cells) <= len(headings)
    cells += [""] * (max(len(headings), claim_index + 1) - len(cells))
    # In any other column, such as Outcome, a cell counts if it starts with a failure in brackets.
    class_indexes += [
        index
        for index, cell in enumerate(cells)
        if index not in (key_index, claim_index, *class_indexes)
        and _BRACKETED_START.match(cell)
        and (not headings or BRACKETED_FAILURE.match(strip_markup(cell)))
    ]
    class_cells = [cells[index] for index in class_indexes] or [""]
    state = classify_cells(*class_cells)
    labels = [headings[index] if index < len(headings) else "Class" for index in class_indexes]
    details = list(zip(labels, class_cells, strict=False))
    if state == "refuted" == classify_cells(class_cells[0]):
        # Once the Class cell refutes a row, a long Status cell describes the failure and does not qualify the claim.
        details[1:] = [(label, cell) for label, cell in details[1:] if len(cell) <= MAX_STATUS_LENGTH]
    claim, claim_heading = cells[claim_index], "".join(headings[claim_index : claim_index + 1])
    if state in ("supporting", "qualified") and re.match(_FAILURE, claim_heading, re.IGNORECASE):
        # The heading "Refuted claim" says that the claim is false, and the class then supports its negation.
        state = "mixed"
        details.append(("Column", claim_heading))
    if state == "supporting" and any(
        _STRIKETHROUGH.fullmatch(cell.strip("*_` .")) for cell in (cells[key_index], claim)
    ):
        state = "qualified"
    evidence_indexes = [index for index in evidence_columns if index not in (claim_index, *class_indexes)]
    details += [("Evidence", cells[index]) for index in evidence_indexes[:1] if is_aligned]
    key = strip_markup(cells[key_index])
    short_claim = claim if len(claim) <= MAX_CLAIM_LENGTH else _shorten_cell(claim)
    return LedgerRow(
        key,
        row.line,
        short_claim,
        state,
        _format_verdict(state, class_cells),
        tuple((label, cell) for label, cell in details if cell.strip("—–- ")),
        f"{key} {_LINK_TARGET.sub(']', claim)}",
        " | ".join(row.cells),
        "" if short_claim == claim else claim,
    )


def _realign_cells(row: TableRow, claim_index: int, class_indexes: list[int]) -> list[str]:
    """Return the cells of `row`, rejoining a claim or a final class cell that an unescaped pipe has split."""
    cells, column_count = list(row.cells), len(row.header)
    if len(cells) <= column_count or not class_indexes:
        return cells
    if claim_index < class_indexes[0]:
        shifts = range(len(cells) - column_count + 1)
        shift = next((n for n in shifts if classify_cells(cells[class_indexes[0] + n]) != "unclassified"), 0)
        cells[claim_index : claim_index + shift + 1] = [r" \| ".join(cells[claim_index : claim_index + shift + 1])]
    if column_count - 1 in class_indexes:
        cells[column_count - 1 :] = [r" \| ".join(cells[column_count - 1 :])]
    return cells


def _shorten_cell(cell: str) -> str:
    sentence = extract_first_sentence(cell)
    return cell if len(sentence) >= len(cell) else f"{sentence} \\[…\\]"


def _format_verdict(state: LedgerState, cells: list[str]) -> str:
    texts = [strip_markup(cell).lower() for cell in cells]
    if state == "supporting":
        classes = {match[1] or match[2]: None for text in texts for match in _SUPPORTING_CLASS.finditer(text)}
        return f"stated as {' and '.join(classes)}"
    if state == "refuted":
        # A void, withdrawn or partial result is a failure, but does not show that the claim is false.
        return "Refuted claim" if re.search(_DISPROOF, " ".join(_find_failures(*cells)).lower()) else "Claim not upheld"
    return {"qualified": "stated, but qualified", "mixed": "Mixed result"}.get(state, state)
