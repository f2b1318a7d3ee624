"""Remove the divs and spans that Quarto hides in every output format."""

import re

from encyclopedia.markdown.fences import find_fenced_line_indexes

HIDDEN_CLASS = "content-hidden"
_HIDDEN_ATTRIBUTE = re.compile(rf"(?:^|[{{\s]\.){HIDDEN_CLASS}(?![\w-])")
_CONDITION = re.compile(r"\b(?:when|unless)-[\w-]+\s*=")
_DIV_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]+)?:{3,}+\s*(?P<attributes>.*)")
_SPAN = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\](?P<attributes>\{[^{}]*+\})")


def remove_hidden_content(lines: list[str]) -> tuple[list[str], int | None]:
    """Return `lines` with hidden content blanked, and the line number of a hidden div that is never closed.

    `lines` must have no comments. Content with a condition such as `when-format` is visible somewhere, so it stays.
    """
    if not any(HIDDEN_CLASS in line for line in lines):
        return lines, None
    fenced_indexes = find_fenced_line_indexes(lines)
    visible_lines, depth, opening_line = [], 0, 0
    for index, line in enumerate(lines):
        fence = None if index in fenced_indexes else _DIV_FENCE.match(line)
        if depth:
            if fence:
                depth += 1 if fence["attributes"] else -1
        elif fence and _is_always_hidden(fence["attributes"]):
            depth, opening_line = 1, index + 1
        else:
            visible_lines.append(line)
            continue
        visible_lines.append("")
    visible_text = _SPAN.sub(
        lambda span: "\n" * span[0].count("\n") if _is_always_hidden(span["attributes"]) else span[0],
        "\n".join(visible_lines),
    )
    return visible_text.split("\n"), opening_line if depth else None


def _is_always_hidden(attributes: str) -> bool:
    return bool(_HIDDEN_ATTRIBUTE.search(attributes)) and not _CONDITION.search(attributes)
