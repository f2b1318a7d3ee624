"""Mark the text of a rendered page whose direction differs from that of its context.

`dir="auto"` uses only the first letter, so it reverses a Persian sentence that starts with an English term. This
module counts words instead. A block of authored text gets a `dir` attribute, which also aligns it. Any other text is
wrapped in `<bdi>`, which orders it correctly and leaves the layout in the direction of the page.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

_RTL_RANGES = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e800-\U0001edff"
# Vowel marks and the zero-width non-joiner continue a word. Group 1 is set for a right-to-left word.
_WORD = re.compile(rf"&#?\w+;|(?=[^\W\d_])(?:([{_RTL_RANGES}][{_RTL_RANGES}\u200c]*)|([^\W{_RTL_RANGES}]+))")
# In a right-to-left context, the bidirectional algorithm reorders the parts of a signed number and of a date.
_REORDERED_NUMBER = re.compile(r"(?<![^\s(\[])[-−+±]\d+(?:[.,٫]\d+)*(?:e[-+]?\d+)?%?|\b\d{4}-\d\d-\d\d\b")
_NUMBER_WITH_OPERATOR = re.compile(r"\d\s*[-–−+±×/=<>&,]\D*\d")
_ATTRIBUTES = r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+"""
# The style sheet sets the direction of formulas, code and plots, so each of those elements is one opaque token.
_TOKEN = re.compile(
    rf"""<(?P<opaque>math|svg|pre|code|script|style|title|textarea|select)(?=[\s>]).*?</(?P=opaque)>
    |<!--.*?-->|<![^>]*>
    |<(?P<end>/)?(?P<tag>[a-z][a-z0-9-]*){_ATTRIBUTES}>
    |(?P<text>[^<]+)|<""",
    re.DOTALL | re.VERBOSE,
)
_SVG_TAG = re.compile(r"<(?P<end>/)?svg\b[^>]*>")
_DIR_ATTRIBUTE = re.compile(r"""\sdir=["']?(\w+)""")
# The theme adds these within authored text, so their words say nothing about its direction.
_ANNOTATION_CLASS = re.compile(r'\sclass="(?:verdict|citation)[ "]')
_PROSE_CLASS = re.compile(r'\sclass="(?:[^"]* )?prose[ "]')

_INLINE_TAGS = frozenset(
    (
        *("a", "abbr", "b", "bdi", "bdo", "cite", "del", "dfn", "em", "i", "ins", "kbd"),
        *("mark", "q", "rp", "rt", "ruby", "s", "samp", "small", "span", "strong", "sub", "sup"),
        *("time", "u", "var"),
    )
)
_VOID_INLINE_TAGS = frozenset(("br", "img", "wbr"))
_VOID_BLOCK_TAGS = frozenset(("area", "base", "col", "embed", "hr", "input", "link", "meta", "source", "track"))
_ALIGNED_TAGS = frozenset(
    ("blockquote", "details", "div", "dl", "figure", "h2", "h3", "h4", "h5", "h6", "ol", "p", "table", "ul")
)
# The tag of a node that stands for the consecutive inline content of a block.
_RUN = ""


class _Node(Struct, gc=False):
    """An element or a run, whose content is the tokens from `start` to `end`. The counts include its descendants."""

    tag: str
    parent: _Node | None
    start: int
    end: int = 0
    is_in_prose: bool = False
    is_prose_root: bool = False
    is_annotation: bool = False
    explicit_direction: str = ""
    direction: str = "ltr"
    rtl_word_count: int = 0
    ltr_word_count: int = 0
    starts_with_rtl: bool = False
    has_own_text: bool = False
    has_block: bool = False

    def add_words(self, rtl_word_count: int, ltr_word_count: int, starts_with_rtl: bool) -> None:
        if not (self.rtl_word_count or self.ltr_word_count):
            self.starts_with_rtl = starts_with_rtl
        self.rtl_word_count += rtl_word_count
        self.ltr_word_count += ltr_word_count

    def estimate_direction(self, context_direction: str) -> str:
        """The thresholds differ because right-to-left text often has Latin terms, and the reverse is rare."""
        if not (self.rtl_word_count or self.ltr_word_count):
            return context_direction
        if context_direction == "rtl":
            return "rtl" if self.starts_with_rtl or 3 * self.rtl_word_count >= self.ltr_word_count else "ltr"
        return "rtl" if self.rtl_word_count > self.ltr_word_count else "ltr"


def mark_text_directions(html: str) -> str:
    """Return the page `html` with `dir` attributes and `<bdi>` elements. An existing `dir` attribute is respected."""
    tokens, nodes, text_nodes = _parse_page(html)
    prefixes: dict[int, str] = {}
    for node in nodes[1:]:
        assert node.parent
        node.direction = inherited_direction = node.parent.direction
        if node.explicit_direction:
            node.direction = node.explicit_direction
        elif node.tag == _RUN and node.parent.explicit_direction:
            continue
        elif (
            inherited_direction != "auto"
            and (direction := node.estimate_direction(inherited_direction)) != inherited_direction
        ):
            if node.is_in_prose and node.tag in _ALIGNED_TAGS and (node.tag != "p" or node.parent.tag != "li"):
                tokens[node.start - 1] = f'{tokens[node.start - 1][:-1]} dir="{direction}">'
                node.direction = direction
            elif _can_isolate(node):
                prefixes[node.start] = f'{prefixes.get(node.start, "")}<bdi dir="{direction}">'
                prefixes[node.end] = f"</bdi>{prefixes.get(node.end, '')}"
                node.direction = direction
    for index, node in text_nodes:
        if node.direction == "rtl":
            is_wordless_content = node.end - node.start == 1 and not (node.rtl_word_count or node.ltr_word_count)
            tokens[index] = _isolate_numbers(tokens[index], is_wordless_content)
    for index, prefix in prefixes.items():
        tokens[index] = prefix + tokens[index]
    return "".join(tokens)


def _can_isolate(node: _Node) -> bool:
    if node.has_block or not (node.tag == _RUN or node.tag in _INLINE_TAGS):
        return False
    # Isolating an emphasized word would separate it from the rest of its phrase.
    return node.tag in (_RUN, "a") if node.is_in_prose else node.has_own_text


def _isolate_numbers(text: str, is_wordless_content: bool) -> str:
    if is_wordless_content and _NUMBER_WITH_OPERATOR.search(text):
        return f'<bdi dir="ltr">{text}</bdi>'
    return _REORDERED_NUMBER.sub(r'<bdi dir="ltr">\g<0></bdi>', text)


def _parse_page(html: str) -> tuple[list[str], list[_Node], list[tuple[int, _Node]]]:
    """Return the tokens of `html`, its nodes in document order, and the index and parent of each text token."""
    tokens: list[str] = []
    stack = [_Node("#document", None, 0)]
    nodes, text_nodes = stack.copy(), []

    def open_node(tag: str, start: int) -> _Node:
        parent = stack[-1]
        node = _Node(tag, parent, start, is_in_prose=parent.is_in_prose or parent.is_prose_root)
        stack.append(node)
        nodes.append(node)
        return node

    def close_nodes(depth: int) -> None:
        while len(stack) > depth:
            node = stack.pop()
            node.end = len(tokens)
            if not node.is_annotation:
                stack[-1].add_words(node.rtl_word_count, node.ltr_word_count, node.starts_with_rtl)
            stack[-1].has_block |= node.has_block

    def start_inline_content() -> None:
        if stack[-1].tag != _RUN and stack[-1].tag not in _INLINE_TAGS:
            open_node(_RUN, len(tokens))

    for match, token in _iterate_tokens(html):
        tag = match["tag"]
        if match["text"]:
            if not token.isspace():
                start_inline_content()
                _count_words(token, stack[-1])
                text_nodes.append((len(tokens), stack[-1]))
        elif match["end"]:
            close_nodes(next((depth for depth in range(len(stack) - 1, 0, -1) if stack[depth].tag == tag), len(stack)))
        elif tag in _INLINE_TAGS or tag in _VOID_INLINE_TAGS or match["opaque"] in ("math", "code"):
            start_inline_content()
        elif stack[-1].tag == _RUN:
            close_nodes(len(stack) - 1)
        else:
            stack[-1].has_block = True
        tokens.append(token)
        if tag and not (match["end"] or tag in _VOID_INLINE_TAGS or tag in _VOID_BLOCK_TAGS):
            node = open_node(tag, len(tokens))
            node.is_prose_root = "prose" in token and _PROSE_CLASS.search(token) is not None
            if node.is_in_prose and tag == "span" and _ANNOTATION_CLASS.search(token):
                node.is_annotation, node.is_in_prose = True, False
            if "dir=" in token and (attribute := _DIR_ATTRIBUTE.search(token)):
                node.explicit_direction = attribute[1].lower()
    close_nodes(1)
    tokens.append("")
    return tokens, nodes, text_nodes


def _iterate_tokens(html: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each match of `_TOKEN` in `html` and its text. The text of an `<svg>` includes the nested ones."""
    offset = 0
    while match := _TOKEN.match(html, offset):
        start, offset = match.span()
        if match["opaque"] == "svg":
            depth = 0
            for tag in _SVG_TAG.finditer(html, start):
                depth += -1 if tag["end"] else not tag[0].endswith("/>")
                if depth == 0:
                    offset = tag.end()
                    break
        yield match, html[start:offset]


def _count_words(text: str, node: _Node) -> None:
    if words := [bool(rtl_word) for rtl_word, ltr_word in _WORD.findall(text) if rtl_word or ltr_word]:
        node.add_words(sum(words), len(words) - sum(words), words[0])
    node.has_own_text = True
