"""Remove only `%%` and `<!--` comments from a Markdown file. Stored reviews hash the result, so add no syntax."""

from encyclopedia.read.file_system import split_lines
lazy from encyclopedia.markdown.comments import parse_without_comments


def get_public_markdown_lines(text: str) -> list[str]:
    """Return one string per line of `text`, without comments, so that no selector can match them."""
    lines = split_lines(text)
    if "%%" not in text and "<!--" not in text:
        return lines
    source = parse_without_comments(text)[0]
    public_lines, offset = [""] * len(lines), 0
    for line in split_lines(source.text):
        if line:
            public_lines[source.get_original_position(offset)[0] - 1] = line
        offset += len(line) + 1
    return public_lines
