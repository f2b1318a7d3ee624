"""Parse user-written TOML, after checking for unintended escapes and excessive nesting."""

import re
from decimal import Decimal
from typing import Any

import toml_rs

from encyclopedia.diagnostics import Problem, SourceLocation, locate_offset

MAX_DEPTH = 64

_BASIC_STRING = r'''"""(?:[^"\\]++|\\.|"(?!""))*+(?:"{3,5}|\Z)|"(?:[^"\\\n]++|\\.)*+"?'''
_LITERAL_OR_COMMENT = r"""'''(?:[^']++|'(?!''))*+(?:'{3,5}|\Z)|'[^'\n]*+'?|\#[^\n]*+"""
# These two patterns skip all irrelevant text in one match, because a file may contain a million strings.
_NEXT_ESCAPED_STRING = re.compile(
    rf"""(?:[^"'#]++|"(?!"")[^"\\\n]*+"|{_LITERAL_OR_COMMENT})*+({_BASIC_STRING}|\Z)""", re.DOTALL
)
_NOT_BRACKETS = re.compile(rf"""(?:[^"'#\[\]{{}}]++|{_BASIC_STRING}|{_LITERAL_OR_COMMENT})++""", re.DOTALL)
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
# The first key part is outside the repetition, so that the engine attempts a match only at dots.
_LONG_DOTTED_KEY = re.compile(rf"{_KEY_PART}(?=\.)(?:{_KEY_PART}){{{MAX_DEPTH - 1}}}")
_ESCAPE = re.compile(
    r"\\(?:(?P<intended>[\\\"]|[ \t]*\n|r\\n|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|[a-zA-Z]+|.)"
)
_TEX_WITH_N = re.compile(
    r"\\n(u|abla|eq?|eg|ot|otin|otag|i|mid|orm|ewline|ewcommand|olimits|onumber|earrow|warrow|atural|exists|cong|sim"
    r"|parallel|less|gtr|[lg]eq\w*|su[bp]set\w*|prec\w*|succ\w*|[lLrR]\w+arrow|[vV][dD]ash|egthinspace)"
)


def parse_toml(text: str, problems: list[Problem], file: str = "") -> dict[str, Any] | None:
    """Return the tables of `text`, with floats as `Decimal`, or None if it is invalid. `problems` are in `file`."""
    escape_problems = _find_unintended_escapes(text, file) if "\\" in text else []
    problems += escape_problems
    if _is_nested_too_deeply(text):
        problems.append(
            Problem("file-limit", f"lists and tables are nested over {MAX_DEPTH} deep", SourceLocation(file))
        )
        return None
    try:
        return toml_rs.loads(text, parse_float=Decimal)
    except toml_rs.TOMLDecodeError as error:
        # `error.pos` is a byte offset.
        offset = len(text.encode()[: error.pos].decode(errors="ignore"))
        location = locate_offset(text, offset, 1, file)
        if not any(problem.location.line == location.line for problem in escape_problems):
            line = text.split("\n")[location.line - 1]
            problems.append(Problem("bad-toml", error.msg.rpartition("\n")[2], location, _suggest_syntax_fix(line)))
    except ValueError, ArithmeticError:
        problems.append(Problem("bad-toml", "a date, time or number is out of range", SourceLocation(file)))
    return None


def _suggest_syntax_fix(line: str) -> str:
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "finish the merge: this is a conflict marker"
    if re.match(r"[^\"'#]*[\u00a0\u2000-\u200b\u3000]", line):
        return "this line holds a non-breaking or other unusual space; type an ordinary one"
    if re.match(r"[^=]*=[\s\[]*[“”‘’]", line):
        return "TOML needs straight quotes, not curly ones"
    if re.match(r"[^=]*= *'.*\w'\w.*'", line):
        return "an apostrophe ends a single-quoted string; use three quotes: '''…'''"
    return ""


def _is_nested_too_deeply(text: str) -> bool:
    """Return whether `text` exceeds `MAX_DEPTH`. The parser's stack overflow would terminate the process."""
    brackets = _NOT_BRACKETS.sub("", text)
    depth = 0
    for bracket in brackets.replace("[[]]", "").replace("[]", "").replace("{}", ""):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        if depth > MAX_DEPTH:
            return True
    return _LONG_DOTTED_KEY.search(text) is not None


def _find_unintended_escapes(text: str, file: str) -> list[Problem]:
    """Report the first backslash in each double-quoted string that TOML would misread as an escape."""
    problems = []
    for string_match in _NEXT_ESCAPED_STRING.finditer(text):
        literal = string_match[1]
        escape = next((match for match in _ESCAPE.finditer(literal) if _is_unintended_escape(match, literal)), None)
        if escape:
            message = f"in double quotes, TOML reads the backslash of {escape[0]} as an escape"
            location = locate_offset(text, string_match.start(1) + escape.start(), len(escape[0]), file)
            problems.append(
                Problem(
                    "eaten-backslash", message, location, f"use single quotes: {_convert_to_single_quotes(literal)}"
                )
            )
    return problems


def _is_unintended_escape(escape: re.Match[str], literal: str) -> bool:
    if escape["intended"] or escape[0] in ("\\n", "\\t"):
        return False
    if not escape[0].startswith("\\n"):
        return True
    # The newline in "one\ntwo" may be intended, but not in a path, in math or code, or where it starts a TeX command.
    prefix = literal[: escape.start()]
    is_in_math_or_code = any(prefix.count(delimiter) % 2 and delimiter in literal[escape.end() :] for delimiter in "$`")
    is_path = " " not in literal and re.search(r"[./]\w", literal) is not None
    return is_in_math_or_code or is_path or _TEX_WITH_N.fullmatch(escape[0]) is not None


def _convert_to_single_quotes(literal: str) -> str:
    content = re.sub(r'\\([\\"])', r"\1", literal[3:-3] if literal.startswith('"""') else literal[1:-1])
    quotes = "'''" if "'" in content or "\n" in content else "'"
    return f"{quotes}{content if len(content) <= 200 else content[:200] + '…'}{quotes}"
