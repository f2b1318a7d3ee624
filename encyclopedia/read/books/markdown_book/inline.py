"""Convert the inline syntax that the formats share to this project's dialect. Each format adds its own."""

import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from markdown_it.common.html_re import HTML_TAG_RE
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination

from encyclopedia.diagnostics import Problem
from encyclopedia.markdown.escaping import format_code_span
from encyclopedia.markdown.spans import (
    DISPLAY_OPENER,
    find_code_span_end,
    match_display_formula,
    match_formula,
    skip_dollar_signs,
)
from encyclopedia.model.book import OBJECT_REPLACEMENT
from encyclopedia.read.books.markdown_book.math_converter import MathConverter
from encyclopedia.read.books.markdown_book.nodes import HIDDEN_ELEMENT
from encyclopedia.read.books.markdown_book.plain_text import convert_to_plain_text
from encyclopedia.read.books.markdown_book.values import AUTOMATIC_STYLE_PREFIX, UNREAD_MARK, resolve_path
from encyclopedia.read.books.placeholders import format_omission, format_reference

if TYPE_CHECKING:
    from encyclopedia.read.books.markdown_book.document import Document

MAX_DEPTH = 16
# For one paragraph. Variables and footnotes that refer to each other could otherwise expand exponentially.
MAX_NESTED_TEXT_COUNT = 2_000

# The markup for some source text, and the offset at which that text ends.
type Conversion = tuple[str, int] | None

_SYNTAX_START = re.compile(rf"[\\`$\[<{{@*_~^{UNREAD_MARK}]|!\[|%%|==|--")
_BRACKET_TOKEN = re.compile(
    r"\\.|(?<!`)(`++).{1,2000}?(?<!`)\1(?!`)|\$[^\s$](?:[^$]{0,500}?[^\s$])?\$(?!\d)|[\[\]]", re.S
)
_PADDED_FORMULA = re.compile(
    r"\$(?=[^$`]{0,1000}?(?:\\[a-zA-Z]|\^|_\w\b|_\{)| *[a-zA-Z] *\$)((?:[^$`\\]|\\.){1,1000}+)\$(?!\d)", re.S
)
_BACKTICKS = re.compile("`+")
_LINK_START = re.compile(r"\(\s*+(?=.)", re.S)
_LINK_END = re.compile(r"""\s*(?:"[^"]*"|'[^']*')?\s*\)""")
_LINK_LABEL = re.compile(r"\[([^\[\]]*)\]")
_ACCEPT_HINT = 'give the entry its own `definition`, or set unconverted-markup = "note" under [checks]'
_URL = re.compile(r"(?:[a-zA-Z][\w+.-]*:)?//|mailto:|tel:|data:")
_URL_CHARACTERS = "%/:?#@!&'*+,;=~"
_AUTOLINK = re.compile(r"<(?:[a-zA-Z][\w+.-]*:|[^\s<>@]+@)[^\s<>]*>")
_BARE_URL = re.compile(r"https?://[^\s<>]*\Z")
_HTML_TAG = re.compile(HTML_TAG_RE.pattern.removeprefix("^"))
_UNPUBLISHED_HTML = re.compile(r"(?si)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])((?:\$[^$]{1,200}\$|[^*_$]){1,200}?)(?<!\s)\1(?![\w*])")
_ESCAPES = {"%%": "\\%\\%", "==": "\\=\\=", "\\(": "(", "\\)": ")", "\\[": "&#91;", "\\]": "]", "\\ ": "\u00a0"}


class Marker(NamedTuple):
    """A use of `command`, which may define the term `text`, on the line with the index `line`."""

    command: str
    text: str
    line: int


class InlineConverter:
    """Converts inline text of `document`, and collects its `markers`, its displays and its `problems`.

    With `is_search`, the result is only good for `convert_to_search_text`, and macros are not expanded.
    """

    has_citations: bool = True
    has_dollar_math: bool = True
    has_smart_dashes: bool = False

    def __init__(self, document: Document, *, is_search: bool = False) -> None:
        self.document, self.is_search = document, is_search
        self.problems: list[Problem] = []
        self.markers: list[Marker] = []
        self.math = MathConverter(document, self.problems, is_search=is_search)
        self.marks_emphasis = False
        # The index of the line that is being converted.
        self.line = 0
        self._open_texts: list[str] = []
        self._nested_text_count = 0
        self._bracket_ends: dict[int, int] | None = None

    def convert_text(self, text: str, line: int) -> str:
        """Return the markup for `text`, which starts on the line with the index `line`."""
        parts: list[str] = []
        offset = line_offset = 0
        if not self._open_texts:
            self._nested_text_count = 0
        outer_state, self._bracket_ends = (self._bracket_ends, self.line), None
        while match := _SYNTAX_START.search(text, offset):
            start = match.start()
            self.line = line = line + text.count("\n", line_offset, start)
            conversion = self.convert_extension(text, start) or self._convert_syntax(text, match)
            markup, end = conversion or (_ESCAPES.get(match[0], match[0]), match.end())
            parts += (text[offset:start], markup)
            offset, line_offset = end, start
        self._bracket_ends, self.line = outer_state
        return "".join(parts) + text[offset:]

    def convert_nested(self, text: str) -> str:
        """Return the markup for `text`, which the syntax at the current position contains or refers to."""
        self._nested_text_count += 1
        if (
            text in self._open_texts
            or len(self._open_texts) >= MAX_DEPTH
            or self._nested_text_count > MAX_NESTED_TEXT_COUNT
        ):
            self.report_problem("this text contains itself or expands too far, so it is omitted")
            return OBJECT_REPLACEMENT if self.is_search else format_omission("text")
        self._open_texts.append(text)
        markup = self.convert_text(text, self.line)
        self._open_texts.pop()
        return markup

    def convert_extension(self, text: str, offset: int) -> Conversion:
        """Convert the format's own syntax at `offset`, if there is any."""
        return None

    def convert_brackets(self, content: str, text: str, end: int) -> Conversion:
        """Convert `[content]`, which ends at the offset `end` and is no link, if it is the format's syntax."""
        return None

    def read_attributes(self, text: str, offset: int) -> tuple[bool, int]:
        """Return whether the attributes at `offset` hide the link, image or code before them, and where they end."""
        return False, offset

    def report_problem(self, message: str, hint: str = "") -> None:
        """Report `message` as "unconverted-markup" at the current line."""
        self.problems.append(Problem("unconverted-markup", message, self.document.source.locate_line(self.line), hint))

    def report_unconverted(self, source: str, description: str, command: str = "") -> str:
        """Report that `source`, which `description` names, cannot be converted, and return it as a code span.

        `command` is its name if listing that in `text_commands` would convert it.
        """
        if self.is_search:
            return OBJECT_REPLACEMENT
        hint = (
            f'if it prints its first argument, add "{command}" to `text_commands` under [book]'
            if command
            else _ACCEPT_HINT
        )
        self.report_problem(f"{description} cannot be converted, so it is shown as its source", hint)
        return format_code_span(source)

    def add_marker(self, command: str, text: str) -> bool:
        """Record that `command` is applied to the Markdown `text`, and return whether it prints that text."""
        self.markers.append(Marker(command, text, self.line))
        return command in self.document.context.term_commands or command in self.document.context.text_commands

    def format_citation(self, keys: list[str], note: str = "", *, is_textual: bool = False) -> str:
        """Return a citation of `keys` with the Markdown `note`."""
        if self.is_search:
            return OBJECT_REPLACEMENT
        note = convert_to_plain_text(self.convert_nested(note)).replace("[", "(").replace("]", ")")
        command = "\\citet" if is_textual else f"\\cite[{note}]" if note else "\\cite"
        return f"{command}{{{','.join(keys)}}}"

    def format_link(self, markup: str, destination: str) -> str:
        """Return a link with the text `markup`. A `destination` in the book becomes a reference."""
        if self.is_search:
            return markup or OBJECT_REPLACEMENT
        if _URL.match(destination):
            return f"[{markup or destination}]({quote(destination, _URL_CHARACTERS)})"
        target, _, fragment = map(unquote, destination.partition("#"))
        path = self.find_chapter(target.partition("?")[0]) if target else self.document.path
        return format_reference(AUTOMATIC_STYLE_PREFIX + (f"{path}#{fragment}" if path else target), "title", markup)

    def find_chapter(self, target: str) -> str:
        """Return the path of the chapter that the relative link `target` names, with any suffix or none, or ""."""
        context = self.document.context
        path = resolve_path(target, self.document.path, context.directory)
        stems = (path, posixpath.splitext(path)[0], posixpath.normpath(f"{path}/index"))
        return next((context.paths_by_stem[stem] for stem in stems if stem in context.paths_by_stem), "")

    def format_image(self, description: str) -> str:
        """Return a link to the book in place of an image. Its Markdown `description` is searched."""
        return self.convert_nested(description) if self.is_search else format_omission("figure")

    def _convert_syntax(self, text: str, match: re.Match[str]) -> Conversion:
        start = match.start()
        match match[0]:
            case "\\":
                return _ESCAPES.get(pair := text[start : start + 2], pair), start + len(pair)
            case "`":
                if end := find_code_span_end(text, start, len(text)):
                    is_hidden, attributes_end = self.read_attributes(text, end)
                    markup = OBJECT_REPLACEMENT if self.is_search else text[start:end]
                    return "" if is_hidden else markup, attributes_end
                end = next(_BACKTICKS.finditer(text, start)).end()
                return "\\`" * (end - start), end
            case "$":
                if self.has_dollar_math and (conversion := self.convert_formula(text, start)):
                    return conversion
                end = skip_dollar_signs(text, start)
                return "\\$" * (end - start), end
            case "[" | "![":
                return self._convert_link(text, match.end() - 1, is_image=match[0] == "![")
            case "<":
                return self._convert_html(text, start)
            case "*" | "_" if self.is_search and (emphasis := _EMPHASIS.match(text, start)):
                if self.marks_emphasis:
                    self.add_marker("*" if len(emphasis[1]) == 1 else "**", emphasis[2])
                # Bold text that starts its paragraph is usually a run-in heading.
                if len(emphasis[1]) > 1 and start:
                    self.add_marker("bold", emphasis[2])
                return f"{emphasis[1]}{self.convert_nested(emphasis[2])}{emphasis[1]}", emphasis.end()
            case "--" if self.has_smart_dashes and not _BARE_URL.search(text, max(start - 200, 0), start):
                return ("—", start + 3) if text.startswith("---", start) else ("–", start + 2)
            case mark if mark == UNREAD_MARK:
                self.report_problem("a part of this text could not be read")
                return OBJECT_REPLACEMENT if self.is_search else format_omission("text"), match.end()
        return None

    def convert_formula(self, text: str, offset: int) -> Conversion:
        """Convert the formula at `offset`, if there is one."""
        # The dialect rejects a formula that looks like prose, but the book's tool does not.
        opener = DISPLAY_OPENER.match(text, offset)
        formula = match_display_formula(text, opener, len(text)) if opener else match_formula(text, offset, len(text))
        if not formula:
            padded = None if opener else _PADDED_FORMULA.match(text, offset)
            return (self.math.format_inline(padded[1], self.line), padded.end()) if padded else None
        tex = text[formula.content_start : formula.content_end]
        if formula.is_display:
            return self.convert_display(tex, text, offset, formula.end)
        return self.math.format_inline(tex, self.line, text[formula.end : formula.end + 1]), formula.end

    def convert_display(self, tex: str, text: str, start: int, end: int) -> tuple[str, int]:
        """Convert the display `text[start:end]`, whose content is `tex`, and any label that follows it."""
        return self.math.format_display(self.math.create_node(tex, self.line, text[start:end])), end

    def _convert_link(self, text: str, offset: int, *, is_image: bool) -> Conversion:
        """Convert the link, image or footnote whose opening bracket is at `offset`."""
        if self._bracket_ends is None:
            self._bracket_ends = _match_brackets(text)
        escaped = "!" * is_image + "&#91;", offset + 1
        if not (end := self._bracket_ends.get(offset)):
            return escaped
        # The dialect has syntax that starts with `[[` or `[@`.
        literal = escaped if text[offset + 1] in "[@" else None
        content = text[offset + 1 : end - 1]
        if footnote := self.document.footnotes.get(content):
            note = self.convert_nested(" ".join(node.text for node in footnote.children if node.kind == "paragraph"))
            return "!" * is_image + (f" {note} " if self.is_search else f"^[{' '.join(note.split())}]"), end
        destination, link_end = self._match_destination(content, text, end)
        if destination is None:
            return (None if is_image else self.convert_brackets(content, text, end)) or literal
        is_hidden, link_end = self.read_attributes(text, link_end)
        if is_hidden:
            return "", link_end
        if is_image:
            return self.format_image(content), link_end
        return self.format_link(self.convert_nested(content), destination), link_end

    def _match_destination(self, content: str, text: str, offset: int) -> tuple[str | None, int]:
        """Return the destination of the link whose `[content]` ends at `offset`, and the offset where the link ends."""
        if opener := _LINK_START.match(text, offset):
            destination = parseLinkDestination(text, opener.end(), min(len(text), offset + 2000))
            if closer := _LINK_END.match(text, destination.pos if destination.ok else opener.end()):
                return destination.str, closer.end()
        if label := _LINK_LABEL.match(text, offset):
            return self.document.get_link_destination(normalizeReference(label[1] or content)), label.end()
        return self.document.get_link_destination(normalizeReference(content)) if len(content) < 1000 else None, offset

    def _convert_html(self, text: str, offset: int) -> Conversion:
        if match := _UNPUBLISHED_HTML.match(text, offset):
            return "", match.end()
        if match := _AUTOLINK.match(text, offset):
            return match[0], match.end()
        if not (tag := _HTML_TAG.match(text, offset)) or not (name_match := re.match(r"<([\w-]+)", tag[0])):
            return (tag[0], tag.end()) if tag else None
        name = name_match[1].lower()
        values = {key: value for key, _, value in re.findall(r"""([\w-]+)\s*=\s*(["'])(.*?)\2""", tag[0])}
        if name == "img":
            return self.format_image(values.get("alt", "")), tag.end()
        is_hidden = HIDDEN_ELEMENT.match(tag[0])
        content_end = text.find(f"</{name_match[1]}>", tag.end(), len(text) if is_hidden else tag.end() + 500)
        if content_end < 0:
            return ("", len(text)) if is_hidden else (tag[0], tag.end())
        content, end = text[tag.end() : content_end], content_end + len(f"</{name}>")
        if is_hidden:
            return "", end
        if name == "a" and "href" in values:
            return self.format_link(self.convert_nested(content), values["href"]), end
        is_term = [self.add_marker(command, content) for command in (name, *values.get("class", "").split())]
        if any(is_term) or name == "dfn":
            return self.convert_nested(content), end
        return (OBJECT_REPLACEMENT, end) if self.is_search and name in ("code", "kbd", "pre") else (tag[0], tag.end())


def _match_brackets(text: str) -> dict[int, int]:
    """Return the offset after the closing bracket by the offset of each opening one, outside code and formulas."""
    ends, starts = {}, []
    for token in _BRACKET_TOKEN.finditer(text):
        if token[0] == "[":
            starts.append(token.start())
        elif token[0] == "]" and starts:
            ends[starts.pop()] = token.end()
    return ends
