"""The state accumulated while one text is compiled: slots, anchors, footnotes and problems."""

import re
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from encyclopedia import tex
from encyclopedia.diagnostics import Problem
from encyclopedia.markdown import escaping
from encyclopedia.markdown.anchors import UniqueIdGenerator
from encyclopedia.markdown.compiled_body import (
    ID_PREFIX_PLACEHOLDER,
    PLACEHOLDER_DELIMITER,
    PLACEHOLDER_PATTERN,
    PLAIN,
    RenderedFragment,
    SlotOptions,
)
from encyclopedia.markdown.parser import ParserEnvironment
from encyclopedia.markdown.source_map import InlineSource, MappedSource
from encyclopedia.markdown.spans import FormulaSpan
from encyclopedia.model.markup import Slot
from encyclopedia.model.project import Macros
from encyclopedia.tex.comments import remove_tex_comments
from encyclopedia.tex.errors import TexError, check_length
from encyclopedia.tex.macros import MACRO_DEFINITION_PATTERN, MacroDefinitions, expand_macros
from encyclopedia.tex.plain_text import convert_mathml_to_text
lazy from encyclopedia.markdown.equation_references import EquationReferences, FormulaCollector

CompileMode = Literal["article", "field", "inline"]

_MAX_FORMULA_SUMMARY_LENGTH = 60
_OVER_LIMIT_FORMULA_COST = 100_000


class DraftAnchor(Struct):
    """A mutable `Anchor`, whose slot range is known only after its section is rendered."""

    level: int
    text: str
    id: str
    markdown_id: str
    first_slot: int
    end_slot: int


class DocumentState:
    """The state that the block and inline renderers of one text share."""

    def __init__(self, source: MappedSource, env: ParserEnvironment, macros: Macros, mode: CompileMode) -> None:
        self.source = source
        self.env = env
        self.mode = mode
        self.slots: list[Slot] = []
        self.slot_options: list[SlotOptions] = []
        self.anchors: list[DraftAnchor] = []
        self.tags: dict[str, None] = {}
        self.generate_unique_id = UniqueIdGenerator()
        self.has_anchors = mode == "article"
        self.line_breaks = False
        self.diagram_count = 0
        self.heading_level = 1 if mode == "article" else 3
        # Each footnote is the label of a definition, or the source of an inline footnote.
        self.footnotes: list[str | InlineSource] = []
        self._footnote_indexes: dict[str, int] = {}
        self._macros = env["macros"] = macros
        # Macro expansion can make a short source very expensive, so the total length of MathML is limited.
        self._math_budget = 5_000_000 + 50 * len(source.text)
        self._local_macros: MacroDefinitions | None = {} if MACRO_DEFINITION_PATTERN.search(source.text) else None
        # In the first of two passes, formulas are added to this and are not rendered.
        self.formula_collector: FormulaCollector | None = None
        self.equation_references: EquationReferences | None = None

    def add_slot(self, options: SlotOptions, target: str, fragment: str, offset: int, length: int) -> int:
        """Register a slot for the source span at `offset`, and return its index."""
        kind: Any = options.kind
        self.slots.append(Slot(kind, target, fragment, *self.source.get_original_position(offset, length)))
        self.slot_options.append(options)
        return len(self.slots) - 1

    def add_anchor(self, text: str, base_id: str) -> str:
        """Register a `^block` or an HTML id, and return `base_id` made unique."""
        anchor_id = self.generate_unique_id(base_id)
        self.anchors.append(DraftAnchor(0, text, anchor_id, anchor_id, len(self.slots), len(self.slots)))
        return anchor_id

    def add_footnote_reference(self, footnote: str | InlineSource) -> str:
        """Register a reference to `footnote`, and return its placeholder."""
        index = len(self.footnotes)
        if isinstance(footnote, str):
            index = self._footnote_indexes.setdefault(footnote, index)
        if index == len(self.footnotes):
            self.footnotes.append(footnote)
        return f"{PLACEHOLDER_DELIMITER}^{index}{PLACEHOLDER_DELIMITER}"

    def expand_placeholders(self, plain_text: str) -> str:
        """Replace the wikilinks and bibliographic citations in `plain_text` with labels, and remove other slots."""
        return (
            PLACEHOLDER_PATTERN.sub(self._expand_placeholder, plain_text)
            if PLACEHOLDER_DELIMITER in plain_text
            else plain_text
        )

    def _expand_placeholder(self, match: re.Match[str]) -> str:
        options = None if match[1] else self.slot_options[int(match[2])]
        if options and options.kind in ("wiki", "bibliography"):
            return self.expand_placeholders(options.label[PLAIN])
        return ""

    def define_macros(self, definitions: str, offset: int) -> None:
        """Apply the TeX `definitions`, which are at `offset`, to the formulas that follow them."""
        try:
            expand_macros(definitions, self._macros, self._local_macros)
        except TexError as error:
            self.source.report_problem(error.problem.code, error.problem.message, offset, 1)

    def render_formula(self, inline_source: InlineSource, formula: FormulaSpan) -> tuple[str, str]:
        """Return `formula` as MathML and as portable TeX, and report its problem if it has one."""
        if self.formula_collector:
            self.formula_collector.add_formula(inline_source, formula)
            return "", ""
        original_tex = inline_source.text[formula.content_start : formula.content_end]
        # Only this method knows that a formula is inline, which decides whether some `%` are percent signs.
        public_tex = original_tex if formula.is_display else remove_tex_comments(original_tex, inline=True)
        expanded_tex = public_tex
        if self.equation_references and ("\\label" in public_tex or "ref" in public_tex):
            expanded_tex = self.equation_references.resolve_formula(self.source, inline_source, formula)
        try:
            if self._math_budget < 0:
                raise TexError("the formulas before this one expand too far, so it is not converted", "text-limit")
            if self._local_macros is not None:
                check_length(len(expanded_tex))
                expanded_tex = expand_macros(remove_tex_comments(expanded_tex), self._macros, self._local_macros)
            # A second expansion would change the built-in commands that `\let` has preserved.
            macros = self._macros if self._local_macros is None else ()
            convert = _convert_formula if formula.is_display else _convert_formula_cached
            mathml, portable_tex, problem = convert(expanded_tex, macros, formula.is_display)
        except TexError as error:
            (mathml, problem), portable_tex = (
                tex.render_invalid_tex(public_tex, error),
                remove_tex_comments(public_tex).strip(),
            )
        self._math_budget -= _OVER_LIMIT_FORMULA_COST if problem and problem.code == "text-limit" else len(mathml)
        if problem:
            lines = original_tex.split("\n") if expanded_tex == original_tex else [""]
            error_offset = (
                sum(len(line) + 1 for line in lines[: problem.location.line - 1]) + problem.location.column - 1
            )
            offset = inline_source.get_document_offset(
                formula.content_start + (error_offset if expanded_tex == original_tex else 0)
            )
            self.source.report_problem(problem.code, problem.message, offset, 1, problem.hint)
        return (mathml, portable_tex) if expanded_tex.strip() else ("", "")

    def render_display_formula(
        self, inline_source: InlineSource, formula: FormulaSpan, *, is_nested: bool
    ) -> RenderedFragment:
        mathml, portable_tex = self.render_formula(inline_source, formula)
        markdown = escaping.format_display_math(portable_tex, is_nested=is_nested)
        mathml, anchor_tag = self.add_equation_anchor(inline_source, formula, mathml)
        return mathml, f"{anchor_tag}\n\n{markdown}" if anchor_tag else markdown, "…" if mathml else ""

    def add_equation_anchor(self, inline_source: InlineSource, formula: FormulaSpan, html: str) -> tuple[str, str]:
        """Return `html` with an id, and an anchor tag for the Markdown output, if a reference links to `formula`."""
        references = self.equation_references
        anchor_id = references and references.anchor_ids.get(inline_source.get_document_offset(formula.content_start))
        if not anchor_id:
            return html, ""
        self.anchors.append(DraftAnchor(0, anchor_id, anchor_id, anchor_id, len(self.slots), len(self.slots)))
        attribute = f' id="{ID_PREFIX_PLACEHOLDER}{anchor_id}"'
        # The first space follows the name of the outermost element.
        return html.replace(" ", f"{attribute} ", 1) or f"<span{attribute}></span>", f"<a{attribute}></a>"


def _convert_formula(source: str, macros: Macros, is_display: bool) -> tuple[str, str, Problem | None]:
    mathml, problem = tex.render_mathml(source, macros, is_display)
    return mathml, tex.convert_to_portable_tex(source, macros), problem


_convert_formula_cached = lru_cache(maxsize=4096)(_convert_formula)


@lru_cache(maxsize=4096)
def summarize_formula(mathml: str) -> str:
    """Return the formula `mathml` as plain text, or an ellipsis if that is too long."""
    text = convert_mathml_to_text(mathml)
    return text if len(text) <= _MAX_FORMULA_SUMMARY_LENGTH else "…"
