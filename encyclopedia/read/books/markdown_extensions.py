"""Recognize the syntax of Markdown's variants that puts a chapter's text in a code block or in another file."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.markup import Block
from encyclopedia.read.privacy.comment_syntax import MYST_COMMENT_PATTERN
from encyclopedia.read.privacy.directives import TEXT_DIRECTIVE_PATTERN
lazy from encyclopedia.markdown.spans import scan_verbatim_spans

_CONTAINER_PREFIX = r"[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]+)?"
_FENCE = re.compile(rf"(?P<prefix>{_CONTAINER_PREFIX})(?P<marker>`{{3,}}+|~{{3,}}+)[ \t]*(?P<info>.*)")
_DIRECTIVE_OPTIONS = re.compile(r"\A(?:---\n(?s:.*?)\n---$|(?::[\w-]+:.*\n?)+)", re.M)
# The admonitions, collapsible blocks and tabs of MkDocs, whose body is indented.
_ADMONITION = re.compile(rf"{_CONTAINER_PREFIX}(?:!!!|\?\?\?\+?|===[+!]*(?= +\")) *[\w\"]")

_INCLUDE_MARKERS = ("include", "\\input", "\\subfile", "![[", "8<", "{!", "import ", "child", "{embed}", "{eval-rst}")
_MEDIA_SUFFIX = (
    r"\.(?i:a?png|jpe?g|gif|svg|webp|avif|bmp|tiff?|heic|ico|eps|pdf|excalidraw|canvas|base"
    r"|mp[34]|m4[av]|wav|og[gv]|opus|flac|webm|mov|mkv|3gp)"
)
_TEXT_INCLUDE = re.compile(
    rf"""(?<!\\)(?:
        \{{\{{(?:[<%]\s*|\#)include\b                                      # Quarto, Hugo and mdBook
      | \{{%-?\s*include(?:_relative|-markdown)?\s                         # Liquid and Jinja
      | \{{!\s*[^\s{{}}!]+\.\w+\s*!\}}                                     # markdown-include
      | \\(?:input|include|subfile)\{{                                     # LaTeX
      | !\[\[(?![\#^]|[^\]|\#]*{_MEDIA_SUFFIX}\s*\\?[\]|\#])[^\]\n]+\]\]   # Obsidian
      | ^{_CONTAINER_PREFIX}(?:--8<--(?=[ \t]+["']|[ \t]*$)|:{{3,}}[ ]*\{{(?:include|embed)\}})  # MkDocs and MyST
      | ^import\s[^"';]+\sfrom\s+["'][^"'\n]+\.mdx?["']                    # MDX
    )""",
    re.M | re.X,
)
_EMBED_LINE = re.compile(rf"{_CONTAINER_PREFIX}!\[.*\]\]")
_INLINE_CHILD = re.compile(r"(?<!`)`r [^`]*\bknit_child\(")
_FENCE_INCLUDE = re.compile(
    r"\{(?:include|embed)\}|\{eval-rst\}(?s:.*?)\.\. include::"
    r"|\{r\b(?:.*\bchild\s*=|(?s:.*?)(?:^[ \t>]*#\|\s*child\s*[:=]|\bknit_child\())",
    re.M,
)


def extract_text_body(block: Block, lines: Sequence[str], suffix: str) -> str | None:
    """Return the Markdown in the code block `block` if it is a text directive or an admonition's body, or else None.

    The first line of the result corresponds to `block.line`. `lines` are those of the file, which has `suffix`.
    """
    block_lines = lines[block.line - 1 : block.end_line]
    if not block_lines:
        return None
    fence = _FENCE.match(block_lines[0])
    # MDX has no indented code blocks.
    if (suffix == ".mdx" and not fence) or _is_admonition_body(block, lines):
        return _remove_container_prefixes(block_lines)
    if not fence or not (directive := TEXT_DIRECTIVE_PATTERN.match(fence["info"])):
        return None
    body = _remove_container_prefixes(block_lines[1 : -1 if _is_closed(fence, block_lines) else None])
    body = _DIRECTIVE_OPTIONS.sub(lambda options: "\n" * options[0].count("\n"), body)
    title = "" if directive["name"] == "figure" else directive["argument"].strip()
    return f"{title}\n{MYST_COMMENT_PATTERN.sub('', body)}"


def _remove_container_prefixes(lines: Sequence[str]) -> str:
    text = dedent("\n".join(lines))
    while text.startswith(">") and all(line.startswith(">") for line in text.split("\n")):
        text = dedent(re.sub(r"(?m)^>", "", text))
    return text


def _is_admonition_body(block: Block, lines: Sequence[str]) -> bool:
    """Return whether the nearest line above `block` that is at least four columns less indented opens an admonition."""
    max_indent = _measure_indent(lines[block.line - 1]) - 4
    for index in reversed(range(block.line - 1 if max_indent >= 0 else 0)):
        if lines[index].strip(" \t>") and _measure_indent(lines[index]) <= max_indent:
            return bool(_ADMONITION.match(lines[index]))
    return False


def _measure_indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t>"))].expandtabs(4))


def _is_closed(fence: re.Match[str], block_lines: Sequence[str]) -> bool:
    last_fence = _FENCE.match(block_lines[-1]) if len(block_lines) > 1 else None
    return (
        last_fence is not None and last_fence["marker"].startswith(fence["marker"]) and not last_fence["info"].strip()
    )


def report_unclosed_fence(block: Block, lines: Sequence[str]) -> Iterator[Problem]:
    """Report the code block `block` if it has no closing fence, or ends only at the closing fence of a later block."""
    block_lines = lines[block.line - 1 : block.end_line]
    fence = _FENCE.match(block_lines[0]) if len(block_lines) > 1 else None
    # A deeper fence may be the content of an indented code block.
    if fence is None or _measure_indent(block_lines[0]) > 3:
        return
    inner_fences = filter(None, map(_FENCE.match, block_lines[1:-1]))
    if not _is_closed(fence, block_lines) or any(
        inner.group("prefix", "marker") == fence.group("prefix", "marker") for inner in inner_fences
    ):
        message = "this code fence is not closed, so the text after it is not searched"
        location = SourceLocation("", (), block.line, fence.start("marker") + 1, len(fence["marker"]))
        yield Problem("unread-chapter", message, location, f"end the code block with {fence['marker']}")


def report_includes(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Problem]:
    """Report the first include directive in each of `blocks`, since the file that it names is not read."""
    text = "\n".join(lines)
    markers = [marker for marker in _INCLUDE_MARKERS if marker in text]
    if "![[" in markers:
        blocks = sorted((*blocks, *_find_embed_paragraphs(blocks, lines)), key=lambda block: block.line)
    for block in blocks if markers else ():
        source = "\n".join(lines[block.line - 1 : block.end_line])
        if block.kind == "display" or not any(marker in source for marker in markers):
            continue
        if match := _find_fence_include(source) if block.kind == "code" else _find_text_include(source):
            line, column = source.count("\n", 0, match.start()), match.start() - source.rfind("\n", 0, match.start())
            location = SourceLocation("", (), block.line + line, column, len(match[0].partition("\n")[0]))
            message = "the file that this directive includes is not searched"
            hint = 'add that file to `chapters`, and set unread-chapter = "off" under [checks]'
            yield Problem("unread-chapter", message, location, hint)


def _find_embed_paragraphs(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Block]:
    """Yield each line of embeds that `blocks` omit because its paragraph has no plain text."""
    parsed_line_numbers = {number for block in blocks for number in range(block.line, block.end_line + 1)}
    for line_number, line in enumerate(lines, 1):
        if line_number not in parsed_line_numbers and _EMBED_LINE.match(line):
            yield Block("paragraph", line_number, line_number)


def _find_fence_include(source: str) -> re.Match[str] | None:
    fence = _FENCE.match(source)
    return _FENCE_INCLUDE.match(source, fence.start("info")) if fence else None


def _find_text_include(source: str) -> re.Match[str] | None:
    """Return the first include directive in `source` that is outside code spans and formulas."""
    for match in _TEXT_INCLUDE.finditer(source):
        spans = scan_verbatim_spans(source, 0, len(source))
        if not any(kind in ("code", "math") and start <= match.start() < end for kind, start, end in spans):
            return match
    return _INLINE_CHILD.search(source)
