"""Mark superscript, subscript and strikethrough in plain text, so that 10<sup>3</sup> does not become 103."""

ANNOTATED_ELEMENTS = frozenset({"sup", "sub", "s", "del", "strike"})

_SCRIPT_CHARACTERS = "0123456789+-−=()"
_NOTATION_BY_ELEMENT = {
    "sup": ("^", str.maketrans(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")),
    "sub": ("_", str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}


def annotate_plain_text(element: str, parts: list[str], start: int) -> None:
    """Mark `parts[start:]` as the content of `element`, in place and without changing the length of `parts`."""
    text = "".join(parts[start:]).strip()
    if not text:
        return
    prefix = suffix = "~~"
    if element in _NOTATION_BY_ELEMENT:
        operator, translation = _NOTATION_BY_ELEMENT[element]
        if not text.strip(_SCRIPT_CHARACTERS):
            parts[start:] = [part.translate(translation) for part in parts[start:]]
            return
        prefix, suffix = f"{operator}(", ")"
    parts[start] = prefix + parts[start]
    parts[-1] += suffix
