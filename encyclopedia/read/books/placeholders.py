"""Placeholders for the parts of a book's markup that depend on its numbering or its published address.

A reader writes placeholders, and they are replaced when an entry selects the text. A review covers the text with its
references by label, so renumbering the book invalidates no review.
"""

import re
from collections.abc import Callable
from typing import Literal

# For Definition 2.2, "Variance": "2.2", "(2.2)", "Definition 2.2" and "Variance".
ReferenceStyle = Literal["number", "parenthesized", "named", "title"]

# Unicode noncharacters, which are reserved for a program's internal use.
_START, _SEPARATOR, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_PLACEHOLDER = re.compile(
    f"{_START}([^\ufdd0-\ufdd2]*){_SEPARATOR}([^\ufdd0-\ufdd2]*){_SEPARATOR}([^\ufdd0-\ufdd2]*){_END}"
)


def format_reference(label: str, style: ReferenceStyle, text: str = "", *, in_math: bool = False) -> str:
    """Return a reference to `label`. It becomes a link, or with `in_math` a `\\text{}` group.

    `text` is inline markup that replaces the text of `style`. `label` may be `PATH#LABEL`, to name its file too, or
    `PATH#` for the chapter in that file. Links cannot nest, so a `text` that has a reference is returned unchanged.
    """
    if has_reference(text):
        return text
    return _format_placeholder(f"math-{style}" if in_math else style, label, text)


def format_number(number: str, counter: str = "") -> str:
    """Return a placeholder that becomes `number`, which the book assigned, as in the argument of `\\tag`.

    A review covers the name `counter` instead of `number`.
    """
    return _format_placeholder("assigned", counter, number)


def format_omission(description: str) -> str:
    """Return a placeholder for content that cannot be drawn, such as a "diagram". It becomes a link to the book."""
    return _format_placeholder("omission", "", description)


def format_diagram(fence: str) -> str:
    """Return a placeholder that becomes `fence`, a fenced diagram. A review covers it apart from the text around it."""
    return _format_placeholder("diagram", fence, "diagram")


def list_diagrams(markup: str) -> tuple[str, ...]:
    """Return the fence of each diagram placeholder in `markup`."""
    return tuple(fence for style, fence, _ in _PLACEHOLDER.findall(markup) if style == "diagram")


def has_reference(markup: str) -> bool:
    """Return whether `markup` has a reference whose text depends on its target."""
    return any(label and not text for _, label, text in _PLACEHOLDER.findall(markup))


def replace_placeholders(markup: str, replace: Callable[[str, str, str], str]) -> str:
    """Return `markup` with each placeholder replaced by `replace(style, label, text)`."""
    return _PLACEHOLDER.sub(lambda match: replace(*match.groups()), markup) if _START in markup else markup


def _format_placeholder(style: str, label: str, text: str) -> str:
    plain_text = replace_placeholders(text, lambda _, inner_label, inner_text: inner_text or inner_label)
    return f"{_START}{style}{_SEPARATOR}{label}{_SEPARATOR}{plain_text}{_END}"
