"""Escape a message of the catalog for HTML or Markdown, around its placeholders."""

from functools import lru_cache
from html import escape

from encyclopedia.markdown.escaping import escape_markdown
from encyclopedia.model.words import split_placeholders

# These stand for a placeholder and a no-break space during escaping. A catalog contains no control characters.
_PLACEHOLDER_MARK, _SPACE_MARK = "\0", "\1"


@lru_cache(maxsize=1 << 12)
def escape_literals(text: str, *, is_html: bool) -> tuple[str, ...]:
    """Return `split_placeholders(text)` with its literal parts escaped."""
    parts = list(split_placeholders(text))
    literals = _PLACEHOLDER_MARK.join(parts[::2])
    if is_html:
        literals = escape(literals)
    else:
        # `escape_markdown` would collapse a no-break space, which French puts before a colon.
        literals = escape_markdown(literals.replace("\xa0", _SPACE_MARK)).replace(_SPACE_MARK, "\xa0")
    parts[::2] = literals.split(_PLACEHOLDER_MARK)
    return tuple(parts)
