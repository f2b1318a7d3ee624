"""Print the diff of two versions of a text."""

from collections.abc import Iterator
lazy from difflib import SequenceMatcher

from encyclopedia.cli.terminal import print_line
from encyclopedia.commands.text_changes import TextChange

_MAX_NEW_LINES = 20
_WORD_DIFF_THRESHOLD = 160
_CONTEXT_LINES = 2
_CONTEXT_WORDS = 8
_DIFF_STYLES = {"+": "good", "-": "error", "…": "faint"}


def print_change(change: TextChange, heading: str, max_line_count: int | None = _MAX_NEW_LINES) -> None:
    """Print the diff of `change` under `heading`. Without an old text, print `max_line_count` lines of the new one."""
    print_line(f"\n{heading}:", "bold")
    for line in list(_format_diff(change, max_line_count)) or ["(the difference is not visible as text)"]:
        print_line(f"  {line}", _DIFF_STYLES.get(line[:1], ""))


def _format_diff(change: TextChange, max_line_count: int | None) -> Iterator[str]:
    """Yield every changed word of `change`. Only unchanged text is shortened."""
    new_lines = change.new_text.split("\n") if change.new_text else []
    if change.old_text is None:
        yield f"(no diff: {change.unavailable_reason})"
        yield from (f"now: {line}" for line in new_lines[:max_line_count])
        return
    old_lines = change.old_text.split("\n") if change.old_text else []
    for index, hunk in enumerate(SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(_CONTEXT_LINES)):
        if index:
            yield "…"
        for operation, old_start, old_end, new_start, new_end in hunk:
            removed_lines, added_lines = old_lines[old_start:old_end], new_lines[new_start:new_end]
            if operation == "equal":
                for line in removed_lines:
                    yield f" {line[:_WORD_DIFF_THRESHOLD]}{'…' * (len(line) > _WORD_DIFF_THRESHOLD)}"
            elif len(removed_lines) == len(added_lines) and max(map(len, removed_lines)) > _WORD_DIFF_THRESHOLD:
                for old_line, new_line in zip(removed_lines, added_lines, strict=True):
                    yield from _format_word_diff(old_line.split(" "), new_line.split(" "))
            else:
                yield from (f"-{line}" for line in removed_lines)
                yield from (f"+{line}" for line in added_lines)


def _format_word_diff(old_words: list[str], new_words: list[str]) -> Iterator[str]:
    """Yield only the words around each change, for a long line such as a ledger row."""
    for group in SequenceMatcher(None, old_words, new_words, autojunk=len(old_words) > 2000).get_grouped_opcodes(
        _CONTEXT_WORDS
    ):
        for sign, words, start, end in (
            ("-", old_words, group[0][1], group[-1][2]),
            ("+", new_words, group[0][3], group[-1][4]),
        ):
            yield f"{sign}{'… ' * (start > 0)}{' '.join(words[start:end])}{' …' * (end < len(words))}"
