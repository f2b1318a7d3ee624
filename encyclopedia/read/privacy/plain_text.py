"""Remove the comments from a plain-text value in a TOML file."""

import re

from encyclopedia.diagnostics import Problem, SourceLocation

# Plain text has no code spans, so a backslash is the only escape. An unpaired `%%` is text, as in "The %% operator".
_TOKEN = re.compile(r"\\(?P<escaped>%%|<!--)|%%.*?%%|<!--.*?(?:-->|(?P<unclosed>\Z))", re.S)


def remove_plain_comments(text: str, location: SourceLocation, problems: list[Problem]) -> str:
    """Return `text` without `%%…%%` and `<!-- … -->`. An unclosed `<!--` is added to `problems` at `location`."""
    result, offset = "", 0
    for token in _TOKEN.finditer(text):
        result, offset = result + text[offset : token.start()], token.end()
        if token["escaped"]:
            result += token["escaped"]
        elif text[offset : offset + 1] == " ":
            result = result.rstrip(" ")
        if token["unclosed"] is not None:
            message = "this comment is never closed, so the rest of the value is not published"
            hint = "end it with -->, or write \\<!-- in single quotes for the characters themselves"
            problems.append(Problem("unclosed-comment", message, location, hint))
    return (result + text[offset:]).strip() if offset else text
