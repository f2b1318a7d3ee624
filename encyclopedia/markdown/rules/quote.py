"""Block quotes. A display formula that opens in a quote may continue on lines without a `>` marker."""

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

from encyclopedia.markdown.rules.math import find_display_end_line
from encyclopedia.markdown.rules.tokens import get_unindented_line


def parse_quote(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    if not silent:
        state.env["quote_scan_line"] = start_line
    return rules_block.blockquote(state, start_line, end_line, silent)


def is_quote_terminator(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Return whether `line`, which has no `>` marker, starts a block and is outside the current quote's displays."""
    if line < state.env["quote_scan_line"]:
        return False
    if not any(rule(state, line, end_line, True) for rule in state.md.block.ruler.getRules("quote")):
        return False
    scan_line = state.env["quote_scan_line"]
    while scan_line < line:
        scan_line = find_display_end_line(state, scan_line, end_line) + 1
    state.env["quote_scan_line"] = scan_line
    # A blank line ends the quote, so a display cannot close after one.
    return scan_line == line or not all(get_unindented_line(state, index) for index in range(line, scan_line))
