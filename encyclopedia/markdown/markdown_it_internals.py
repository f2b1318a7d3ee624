"""Replacements for markdown-it's tokenizer loops. No other module overrides its internals.

The stock loops try every rule at every position. These try only the rules that can start with the current character.
They depend on the loops and state fields of one minor version of markdown-it-py, which pyproject.toml pins.
tests/markdown/test_markdown_it_internals.py compares them with the stock library: run it before raising the pin.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import ParserBlock, RuleFuncBlockType
from markdown_it.parser_inline import ParserInline, RuleFuncInlineType
from markdown_it.ruler import Ruler
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from encyclopedia.diagnostics import compute_line_offsets
from encyclopedia.markdown.spans import INLINE_SYNTAX_PATTERN

MAX_NESTING = 64


class BlockRule(NamedTuple):
    """A block rule, the characters that can start its block, and the names of the blocks that it can interrupt."""

    parse: RuleFuncBlockType
    start_characters: str
    interrupts: Sequence[str] = ()


class InlineRule(NamedTuple):
    """An inline rule, and the characters at which it is tried. `INLINE_SYNTAX_PATTERN` must match there too."""

    parse: RuleFuncInlineType
    start_characters: str


def _index_by_start_character(rules: Collection[BlockRule | InlineRule]) -> dict[str, list[Callable[..., bool]]]:
    characters = {character for rule in rules for character in rule.start_characters}
    return {character: [rule.parse for rule in rules if character in rule.start_characters] for character in characters}


class BlockTokenizer(ParserBlock):
    """A block parser that tries indented code, `table_rule`, the matching `rules` in order, then `parse_paragraph`."""

    def __init__(
        self,
        table_rule: BlockRule,
        rules: Sequence[BlockRule],
        parse_paragraph: Callable[[StateBlock, int, int], bool],
    ) -> None:
        self.rules_by_character = _index_by_start_character(rules)
        terminators = _index_by_start_character([rule for rule in rules if "paragraph" in rule.interrupts])
        self.paragraph_terminators = {
            character: [table_rule.parse, *functions] for character, functions in terminators.items()
        }
        self._parse_table = table_rule.parse
        self._parse_paragraph = parse_paragraph
        # Rules look up their possible interrupters in the ruler, and markdown-it checks it for the "code" rule.
        self.ruler = Ruler()
        self.ruler.push("code", rules_block.code)
        for rule in (table_rule, *rules):
            self.ruler.push(rule.parse.__name__, rule.parse, {"alt": list(rule.interrupts)})

    def tokenize(self, state: StateBlock, startLine: int, endLine: int) -> None:
        text, line_starts, line_ends = state.src, state.bMarks, state.eMarks
        indent_lengths, indent_widths = state.tShift, state.sCount
        line, has_blank_line = startLine, False
        while line < endLine:
            offset = line_starts[line] + indent_lengths[line]
            if offset >= line_ends[line]:
                has_blank_line = has_blank_line or line > startLine
                state.line = line = line + 1
                continue
            if indent_widths[line] < state.blkIndent:
                break
            state.line = line
            if state.level >= MAX_NESTING:
                state.env.setdefault("nesting_limit_offset", offset)
                self._parse_paragraph(state, line, endLine)
            elif indent_widths[line] - state.blkIndent >= 4:
                rules_block.code(state, line, endLine, False)
            elif text.find("|", offset, line_ends[line]) < 0 or not self._parse_table(state, line, endLine, False):
                for rule in self.rules_by_character.get(text[offset], ()):
                    if rule(state, line, endLine, False):
                        break
                else:
                    self._parse_paragraph(state, line, endLine)
            state.tight = not has_blank_line
            line = state.line
            has_blank_line = has_blank_line or (line <= endLine and state.isEmpty(line - 1))


class InlineTokenizer(ParserInline):
    """An inline parser that skips from one match of `INLINE_SYNTAX_PATTERN` to the next.

    Only those of `rules` whose function is in `html_block_rules` apply inside an HTML block. `postprocessors` run in
    order on a text that has emphasis-like delimiters.
    """

    def __init__(
        self,
        rules: Sequence[InlineRule],
        html_block_rules: Collection[RuleFuncInlineType],
        postprocessors: Sequence[Callable[[StateInline], None]],
    ) -> None:
        super().__init__()
        self._rules = _index_by_start_character(rules)
        self._html_block_rules = _index_by_start_character([rule for rule in rules if rule.parse in html_block_rules])
        self._postprocessors = postprocessors

    def tokenize(self, state: StateInline) -> None:
        text, end = state.src, state.posMax
        rules = self._html_block_rules if state.env["in_html"] else self._rules
        while state.pos < end:
            match = INLINE_SYNTAX_PATTERN.search(text, state.pos)
            offset = min(match.start(), end) if match else end
            if offset > state.pos:
                state.append_pending(text[state.pos : offset])
                state.pos = offset
            if offset == end:
                break
            for rule in rules.get(text[offset], ()):
                if rule(state, False):
                    break
            else:
                state.append_pending(text[offset])
                state.pos += 1
        if state.pending:
            state.pushPending()

    def skipToken(self, state: StateInline) -> None:
        offset = state.pos
        if offset not in state.cache:
            match = INLINE_SYNTAX_PATTERN.search(state.src, offset)
            if not match or match.start() > offset:
                state.pos = match.start() if match else state.posMax
            elif state.level >= state.md.options["maxNesting"]:
                state.pos = state.posMax
            else:
                state.level += 1
                if not any(rule(state, True) for rule in self._rules.get(state.src[offset], ())):
                    state.pos += 1
                state.level -= 1
            state.cache[offset] = state.pos
        state.pos = state.cache[offset]

    def parse(self, src: str, md: MarkdownIt, env: Any, tokens: list[Token]) -> list[Token]:
        state = StateInline(src, md, env, tokens)
        self.tokenize(state)
        if state.delimiters or any(state.tokens_meta):
            for postprocess in self._postprocessors:
                postprocess(state)
        return tokens


class DialectParser(MarkdownIt):
    """markdown-it with the two tokenizers. It keeps URLs verbatim: `InlineRenderer` validates and encodes them."""

    def __init__(self, block_tokenizer: BlockTokenizer, inline_tokenizer: InlineTokenizer) -> None:
        super().__init__("commonmark")
        self.block = block_tokenizer
        self.inline = inline_tokenizer

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


def create_block_state(text: str, parser: MarkdownIt, env: dict[str, Any]) -> tuple[StateBlock, list[int]]:
    """Return the equivalent of `StateBlock(text, parser, env, [])`, and the start offset of each line of `text`.

    The stock constructor fills its line tables one character at a time.
    """
    state = StateBlock("", parser, env, [])
    lines = text.split("\n")
    if not lines[-1].strip(" \t"):
        lines.pop()
    line_offsets = compute_line_offsets(lines)
    state.src, state.lineMax = text, len(lines)
    state.bMarks = [*line_offsets[:-1], len(text)]
    state.eMarks = [start - 1 for start in line_offsets[1:]] + [len(text)]
    state.tShift = [len(line) - len(line.lstrip(" \t")) if line < "!" else 0 for line in lines] + [0]
    state.sCount = state.tShift.copy()
    if "\t" in text:
        state.sCount[:-1] = [len(line[:shift].expandtabs(4)) for line, shift in zip(lines, state.tShift, strict=False)]
    state.bsCount = [0] * len(line_offsets)
    return state, line_offsets
