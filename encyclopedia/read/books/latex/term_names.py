"""Decide whether marked text is the name of a term."""

import re
from collections.abc import Sequence

from encyclopedia.read.books.latex.events import Citation, Event, Reference
from encyclopedia.read.books.latex.macros import Macro
from encyclopedia.read.books.latex.plain_text import render_inline_text
from encyclopedia.read.books.placeholders import replace_placeholders
from encyclopedia.read.books.term_filters import is_attribution

MAX_TERM_LENGTH = 80
# In `term_commands`, this name marks the emphasized text that the same section also indexes.
INDEX_COMMAND = "index"
EMPHASIS_COMMANDS = ("emph", "textit", "textbf", "textsl", "em", "it", "bf", "sl", "itshape", "bfseries", "slshape")

# An emphasis command, and then a parameter in its scope that is not an index entry.
_EMPHASIZED_PARAMETER = re.compile(
    rf"\\(?:{'|'.join(EMPHASIS_COMMANDS)}|textsc|underline)(?![a-zA-Z])(?:\\index\{{[^{{}}]*\}}|\{{[^{{}}#]*\}}|[^}}#]){{0,200}}+#([1-9])"
)
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_\0-\u2e7f]")
_ENCLOSED_TEXT = re.compile(r"“[^“”]*”|‘[^‘]*’|\([^()]*\)")
_ITEM_LABEL = re.compile(r"\([ivx]+\)|[ivx]+\)")


def clean_term_name(text: str) -> str:
    """Return the plain `text` without surrounding punctuation, or "" if it cannot be the name of a term."""
    if replace_placeholders(text, lambda *_: "") != text or "…" in text:
        return ""
    name = text.strip(" ,:;.!?—–")
    if _ITEM_LABEL.fullmatch(name):
        return ""
    if _ENCLOSED_TEXT.fullmatch(name):
        name = name[1:-1].strip(" ,:;.")
    return name if len(name) <= MAX_TERM_LENGTH and _WORD.search(name) else ""


def parse_title_term(title_events: Sequence[Event]) -> str:
    """Return the term that the title of a definition names, or "" if the title credits a source or a person."""
    if any(isinstance(event, Citation | Reference) for event in title_events):
        return ""
    name = clean_term_name(render_inline_text(title_events))
    return "" if is_attribution(name) else name


def find_emphasized_parameter(macro: Macro) -> int | None:
    """Return the index of the first mandatory parameter that `macro` prints with emphasis, if there is one."""
    for match in _EMPHASIZED_PARAMETER.finditer(macro.body):
        index = int(match[1]) - 1
        if index < len(macro.parameters) and macro.parameters[index].kind == "mandatory":
            return index
    return None


def create_index_key(text: str) -> frozenset[str]:
    """Return the words of `text` without regard to their order, their case or a plural "s"."""
    return frozenset(word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.casefold()))


def parse_index_entry(entry: str) -> set[frozenset[str]]:
    """Return the keys that the makeindex `entry` matches: that of all its levels, and that of its last level."""
    levels = [level.partition("@")[0] for level in entry.partition("|")[0].split("!")]
    return {create_index_key(" ".join(levels)), create_index_key(levels[-1])}
