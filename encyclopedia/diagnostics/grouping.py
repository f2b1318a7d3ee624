"""Group the diagnostics that have one cause, for the text format."""

from collections.abc import Iterable, Sequence
from itertools import batched

from msgspec.structs import replace

from encyclopedia.diagnostics import Diagnostic
from encyclopedia.diagnostics.formats import format_diagnostic_text, replace_control_characters

# The message of these codes names a source that several pages may use, and the hint names one page.
_PAGE_HINT_CODES = frozenset(("citation-changed", "review-suspect"))
_GROUP_HINT = "see the diff with `encyclopedia review --interactive --by NAME`, which can accept it for every page"
_POSITIONS_PER_LINE = 3


def group_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Return the groups of `diagnostics` that have the same code, message and hint, in order of first occurrence."""
    groups: dict[tuple[str, str, str], list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        hint = "" if diagnostic.code in _PAGE_HINT_CODES else diagnostic.hint
        groups.setdefault((diagnostic.code, diagnostic.message, hint), []).append(diagnostic)
    return list(groups.values())


def format_diagnostic_group(group: Sequence[Diagnostic], use_color: bool = False) -> str:
    """Return the text of the first diagnostic of `group`, followed by the position of each of the others."""
    first, *others = group
    if any(other.hint != first.hint for other in others):
        first = replace(first, hint=_GROUP_HINT)
    positions = [f"{other.file}:{other.line}:{other.column}" for other in others]
    margin = " " * (len(str(first.line)) + 2)
    position_lines = (
        replace_control_characters(f"{margin} = also at {', '.join(batch)}".replace("\n", " "))
        for batch in batched(positions, _POSITIONS_PER_LINE, strict=False)
    )
    return "\n".join([format_diagnostic_text(first, use_color), *position_lines])
