"""Run the computed checks through the cache."""

import re

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.entry import Example, Invariance
from encyclopedia.model.example_results import (
    EquationCheck,
    EquationResults,
    ExampleResult,
    IdentityResult,
    InvarianceResult,
    SymbolCheck,
)
from encyclopedia.model.project import Macros
from encyclopedia.model.records import Record, ResolvedEntry
from encyclopedia.model.sections import SectionId
lazy from encyclopedia.check.arithmetic.examples import check_example_arithmetic, merge_example_results
lazy from encyclopedia.check.examples.equations import check_equations
lazy from encyclopedia.check.examples.invariance import run_invariance_claim
lazy from encyclopedia.check.examples.verification import check_example
lazy from encyclopedia.check.identities.verification import check_identity
lazy from encyclopedia.check.numbers.locales import convert_tex_decimal_commas, uses_decimal_comma
lazy from encyclopedia.tex import render_mathml
lazy from encyclopedia.tex.comments import extract_formula, remove_tex_comments
lazy from encyclopedia.tex.errors import TexError
lazy from encyclopedia.tex.macros import expand_macros

_ExampleOutcome = tuple[ExampleResult, tuple[Problem, ...]]
_UNCHECKED_RESULT: _ExampleOutcome = ExampleResult("unchecked"), ()
# The cost of checking one example, in bytes of markup to compile.
_EXAMPLE_JOB_SIZE = 1000
_IDENTITY_JOB_SIZE = 30 * _EXAMPLE_JOB_SIZE


class ComputedChecks:
    """Checks examples, displayed equations, symbols, identities and invariance claims."""

    def __init__(self, macros: Macros, language: str, cache: FunctionCache) -> None:
        self._cache, self._macros, self._language = cache, macros, language

    def precompute_results(self, resolved_entries: list[ResolvedEntry]) -> None:
        """Fill the cache for `resolved_entries` in batches, which worker processes can share."""
        records = [(record, resolved_entry) for resolved_entry in resolved_entries for record in resolved_entry.records]
        self._check_examples(
            [
                (record.example, resolved_entry)
                for record, resolved_entry in records
                if record.example and _has_values(record.example)
            ]
        )
        identity_jobs = [self._get_identity_inputs(*pair) for pair in records if pair[0].kind == "identity"]
        self._cache.map(_check_identity, identity_jobs, job_size=_IDENTITY_JOB_SIZE)
        example_texts = {record.example.text: None for record, _ in records if record.example}
        self._cache.map(_check_arithmetic, [(text, self._language) for text in example_texts if _has_digit(text)])
        self._cache.map(
            _find_display_problems, list({(record.tex, self._macros): None for record, _ in records if record.tex})
        )
        self._cache.map(
            _compare_equations,
            [
                self._get_equation_inputs(resolved_entry)
                for resolved_entry in resolved_entries
                if _has_symbols(resolved_entry)
            ],
        )

    def _get_equation_inputs(
        self, resolved_entry: ResolvedEntry | None
    ) -> tuple[tuple[str, ...], dict[str, str], tuple[int, ...], Macros, str]:
        """Return the entry's equations, its `symbols`, the indexes of those under See also, macros and language."""
        if resolved_entry is None:
            return (), {}, (), (), self._language
        records = _list_equation_records(resolved_entry)
        see_also_indexes = tuple(index for index, record in enumerate(records) if record.section == SectionId.SEE_ALSO)
        return (
            tuple(record.tex for record in records),
            resolved_entry.entry_source.entry.symbols,
            see_also_indexes,
            self._macros,
            self._language,
        )

    def _check_examples(self, examples: list[tuple[Example, ResolvedEntry | None]]) -> list[_ExampleOutcome]:
        jobs = [(example, *self._get_equation_inputs(resolved_entry)) for example, resolved_entry in examples]
        # The cache key is the repr, which distinguishes the Decimal 0.5 from the string "0.5".
        results = self._cache.map(_check_example, jobs, [repr(job) for job in jobs], job_size=_EXAMPLE_JOB_SIZE)
        return [
            _UNCHECKED_RESULT
            if result[0].state == "unchecked"
            and resolved_entry
            and not example.equation
            and SectionId.EQUATION in resolved_entry.unavailable_sections
            else result
            for (example, resolved_entry), result in zip(examples, results, strict=True)
        ]

    def check_entry_example(self, example: Example, resolved_entry: ResolvedEntry) -> _ExampleOutcome:
        """Check an `example` of `resolved_entry`. Of an example that has only text, only its arithmetic is checked."""
        if _has_values(example):
            return self.check_example_block(example, resolved_entry)
        return self._add_arithmetic(example, _UNCHECKED_RESULT)

    def _add_arithmetic(self, example: Example, outcome: _ExampleOutcome) -> _ExampleOutcome:
        """Return `outcome` together with the result of recomputing the statements in the text of `example`."""
        if not _has_digit(example.text):
            return outcome
        result, problems = self._cache.call(_check_arithmetic, example.text, self._language)
        if not result.arithmetic:
            return outcome
        return merge_example_results(outcome[0], result) if _has_values(example) else result, outcome[1] + problems

    def check_display_tex(self, tex: str) -> tuple[Problem, ...]:
        """Return the problems of converting `tex` to MathML."""
        return self._cache.call(_find_display_problems, tex, self._macros)

    def check_symbols(self, resolved_entry: ResolvedEntry) -> tuple[tuple[SymbolCheck, ...], tuple[Problem, ...]]:
        """Compare each of the entry's `symbols` with its metric."""
        if not _has_symbols(resolved_entry):
            return (), ()
        results = self._cache.call(_compare_equations, *self._get_equation_inputs(resolved_entry))
        return results.symbols, results.problems

    def check_equations(self, resolved_entry: ResolvedEntry) -> tuple[EquationCheck, ...]:
        """Return the verdict on each of the entry's equations, in order. `check_symbols` returns the problems."""
        if _has_symbols(resolved_entry):
            return self._cache.call(_compare_equations, *self._get_equation_inputs(resolved_entry)).displays
        entry = resolved_entry.entry_source.entry
        if entry.retired:
            detail = "The entry is retired."
        elif entry.symbols:
            detail = "Another of the entry's equations could not be read."
        else:
            detail = "The entry names no metric to compare it with."
        return tuple(EquationCheck("unchecked", detail) for _ in _list_equation_records(resolved_entry))

    def check_example_block(self, example: Example, resolved_entry: ResolvedEntry | None) -> _ExampleOutcome:
        """Check a fenced `example`, which may use the equations of `resolved_entry`."""
        return self._add_arithmetic(example, self._check_examples([(example, resolved_entry)])[0])

    def check_identity(
        self, record: Record, resolved_entry: ResolvedEntry
    ) -> tuple[IdentityResult, tuple[Problem, ...]]:
        """Test the identity `record`, which may use the definitions in the equations of `resolved_entry`."""
        return self._cache.call(_check_identity, *self._get_identity_inputs(record, resolved_entry))

    def _get_identity_inputs(
        self, record: Record, resolved_entry: ResolvedEntry
    ) -> tuple[str, dict[str, str], tuple[str, ...], Macros, str]:
        variables = resolved_entry.entry_source.entry.identity[record.identity_index].variables
        equations = (other for other in _list_equation_records(resolved_entry) if other.section != SectionId.SEE_ALSO)
        return record.tex, variables, tuple(other.tex for other in equations), self._macros, self._language

    def run_invariance_trial(self, claim: Invariance) -> tuple[InvarianceResult | None, tuple[Problem, ...]]:
        """Run `claim`. Claims that differ only in their wording share one cached run."""
        return self._cache.call(_run_trial, Invariance("", claim.outcome, metric=claim.metric, under=claim.under))


def _find_display_problems(tex: str, macros: Macros) -> tuple[Problem, ...]:
    problem = render_mathml(tex, macros, True)[1]
    return (problem,) if problem else ()


def _list_equation_records(resolved_entry: ResolvedEntry) -> list[Record]:
    return [record for record in resolved_entry.records if record.tex and record.kind != "identity"]


def _has_values(example: Example) -> bool:
    return bool(example.given or example.expect or example.equation)


def _has_digit(text: str) -> bool:
    return bool(re.search("[0-9]", text))


def _check_arithmetic(text: str, language: str) -> _ExampleOutcome:
    return check_example_arithmetic(text, language)


def _has_symbols(resolved_entry: ResolvedEntry) -> bool:
    entry = resolved_entry.entry_source.entry
    return bool(entry.symbols) and SectionId.EQUATION not in resolved_entry.unavailable_sections and not entry.retired


def _expand_equations(equations: tuple[str, ...], macros: Macros, language: str) -> tuple[str, ...]:
    try:
        equations = tuple(expand_macros(remove_tex_comments(tex), macros) for tex in equations)
    except TexError:
        return equations  # Reported where the formula is converted.
    return tuple(map(convert_tex_decimal_commas, equations)) if uses_decimal_comma(language) else equations


def _check_example(
    example: Example,
    equations: tuple[str, ...],
    symbols: dict[str, str],
    see_also_indexes: tuple[int, ...],
    macros: Macros,
    language: str,
) -> _ExampleOutcome:
    formulas = tuple(map(extract_formula, example.equation))
    example = replace(example, equation=_expand_equations(formulas, macros, language))
    result, problems = check_example(
        example, _expand_equations(equations, macros, language), symbols, see_also_indexes, language
    )
    location = SourceLocation(key_path=("equation",))
    tex_problems = (problem for tex in formulas for problem in _find_display_problems(tex, macros))
    return result, (*(replace(problem, location=location) for problem in tex_problems), *problems)


def _check_identity(
    tex: str, variables: dict[str, str], equations: tuple[str, ...], macros: Macros, language: str
) -> tuple[IdentityResult, tuple[Problem, ...]]:
    (tex,) = _expand_equations((tex,), macros, language)
    return check_identity(tex, variables, _expand_equations(equations, macros, language))


def _compare_equations(
    equations: tuple[str, ...],
    symbols: dict[str, str],
    see_also_indexes: tuple[int, ...],
    macros: Macros,
    language: str,
) -> EquationResults:
    return check_equations(_expand_equations(equations, macros, language), symbols, see_also_indexes)


def _run_trial(claim: Invariance) -> tuple[InvarianceResult | None, tuple[Problem, ...]]:
    return run_invariance_claim(claim)
