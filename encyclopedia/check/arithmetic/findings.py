"""Recompute the statements of a text, and describe each result."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from encyclopedia.check.arithmetic.aggregates import AGGREGATE_PREDICATE, find_aggregate_statements
from encyclopedia.check.arithmetic.evaluation import format_expression
from encyclopedia.check.arithmetic.statements import Statement, find_statements
from encyclopedia.check.arithmetic.tokens import tokenize_paragraph
from encyclopedia.check.arithmetic.verdicts import Verdict, decide_statement
from encyclopedia.check.numbers.formatting import convert_number_to_tex, format_exact_and_rounded, format_rounded
from encyclopedia.check.numbers.line_breaking import break_equation_chain
from encyclopedia.check.numbers.number_words import NUMBER_WORD
from encyclopedia.diagnostics import Problem, locate_offset
from encyclopedia.model.example_results import ArithmeticStep

MAX_PARAGRAPH_LENGTH = 20_000

_PARAGRAPH = re.compile(r"^(?:[^\S\n]*+\S.*+\n?)++", re.MULTILINE)
_PLAIN_NUMBER = re.compile(r"(?:[-+] )?[\d.]+(?: \\%)?")
# The functions and delimiters that are TeX commands, without the backslash.
_COMMAND_NAME = r"(?:[dtc]?frac|[dt]?binom|sqrt|l[no]|exp|pi|sin|cos|tan|min|max|lfloor|lceil|lvert)"
_NUMBER_WORD = rf"\b(?i:{NUMBER_WORD})"
# A paragraph that does not match both patterns has no statement, and is not tokenized.
_OPERATION = re.compile(
    rf"(?:[\d)}}%]|illion|thousand|{_NUMBER_WORD})\s*(?:[-−–+*×·⋅/÷^!(⁰¹²³⁴⁵⁶⁷⁸⁹⁻<]|x\b|x\d)"
    rf"\s*(?:[-−+\d(\\{{$€£¥*s=,≈]|{_NUMBER_WORD})"
    rf"|[+×÷√²³%]|\|[-−]?[\d.]+\||\\(?:{_COMMAND_NAME}|times|cdot|div)"
    r"|\b(?:plus|minus|less|times|divided|multiplied|over|squared|cubed|root|sqrt|log|ln|exp|to\s+the|out\s+of|per\s?cent)|e\^|π"
)
_RELATION = re.compile(
    r"(?:[=≈≃≅]|approx\w*\.?|simeq|doteq|\b(?:is|equals?|to|gives|makes|or|exactly|about|roughly|around|nearly|almost))"
    r"[\s&~$€£¥*\\(\[{|+−-]*"
    rf"(?:[\d.√π]|{_COMMAND_NAME}|left|e\^|root|the\s+(?:square|cube)|{_NUMBER_WORD})"
)


class Finding(NamedTuple):
    """The result for the statement at `text[start:end]`. `problem` is set if the statement is false.

    Unless it `is_refutable`, the statement would have been skipped if it had not been true.
    """

    start: int
    end: int
    step: ArithmeticStep
    problem: Problem | None
    is_refutable: bool


def recompute_statements(text: str, *, has_decimal_comma: bool = False) -> list[Finding]:
    """Return a finding for each statement in `text` that is confirmed or refuted. `text` has no comments."""
    findings = []
    for paragraph in _PARAGRAPH.finditer(text):
        for statement, verdict in _decide_paragraph(paragraph[0], has_decimal_comma):
            start, end = paragraph.start() + statement.start, paragraph.start() + statement.end
            step = _create_step(verdict, has_decimal_comma)
            problem = _create_problem(text, start, end, step) if verdict.outcome == "wrong" else None
            findings.append(Finding(start, end, step, problem, statement.is_refutable))
    return sorted(findings, key=lambda finding: finding.start)


def _decide_paragraph(text: str, has_decimal_comma: bool) -> Iterator[tuple[Statement, Verdict]]:
    """Yield the decided statements of `text`, except the false ones that are true with the other decimal separator."""
    has_statement = (_RELATION.search(text) and _OPERATION.search(text)) or AGGREGATE_PREDICATE.search(text)
    if not has_statement or len(text) > MAX_PARAGRAPH_LENGTH:
        return
    verdicts = list(_decide_statements(text, has_decimal_comma))
    excused_spans = set()
    if any(verdict.outcome == "wrong" for _, verdict in verdicts):
        other_verdicts = _decide_statements(text, not has_decimal_comma)
        excused_spans = {(other.start, other.end) for other, verdict in other_verdicts if verdict.outcome != "wrong"}
    for statement, verdict in verdicts:
        if verdict.outcome != "wrong" or (statement.start, statement.end) not in excused_spans:
            yield statement, verdict


def _decide_statements(text: str, has_decimal_comma: bool) -> Iterator[tuple[Statement, Verdict]]:
    tokens = tokenize_paragraph(text, has_decimal_comma=has_decimal_comma)
    for statement in (*find_statements(text, tokens), *find_aggregate_statements(text, tokens)):
        if verdict := decide_statement(statement):
            yield statement, verdict


def _create_step(verdict: Verdict, has_decimal_comma: bool) -> ArithmeticStep:
    """Describe `verdict`, with the computed value in the notation of the stated one and with more digits."""
    outcome, computed, stated = verdict
    scale, suffix = (100, "%") if stated.expression[-1].tex == r"\%" else (1, "")
    stated_tex = format_expression(stated.expression)
    if _PLAIN_NUMBER.fullmatch(stated_tex):
        stated_text, stated_tex = re.sub(r"[ \\]", "", stated_tex), ""
        digits = max(4, len(re.sub(r"\D", "", stated_text).lstrip("0")) + 1)
    else:
        digits = 6
        stated_text = format_rounded(stated.value * scale, digits) + suffix
    exact, rounded = format_exact_and_rounded(computed.value * scale, digits)
    computed_text = rounded or exact
    value_tex = convert_number_to_tex(computed_text) + (r"\%" if suffix else "")
    tex = " ".join((format_expression(computed.expression), r"\approx" if rounded else "=", value_tex))
    tex = break_equation_chain(tex)
    if has_decimal_comma:
        tex, stated_tex = tex.replace(".", "{,}"), stated_tex.replace(".", "{,}")
        stated_text, computed_text = stated_text.replace(".", ","), computed_text.replace(".", ",")
    return ArithmeticStep(outcome, tex, stated_text, computed_text + suffix, stated_tex)


def _create_problem(text: str, start: int, end: int, step: ArithmeticStep) -> Problem:
    statement_text = " ".join(text[start:end].replace("$", "").split())
    message = f'"{statement_text}" states {step.stated}, but it computes to {step.computed}'
    location = locate_offset(text, start, len(text[start:end].partition("\n")[0]))
    return Problem("wrong-arithmetic", message, location, "correct the result or the numbers that it is computed from")
