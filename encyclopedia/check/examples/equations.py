"""Check an entry's equations against the metric catalog, and report the result by symbol and by display."""

from collections.abc import Mapping
from functools import partial

from encyclopedia.check.examples.equation_trials import (
    MetricBindings,
    Verdict,
    check_definition,
    is_trial_input,
    resolve_metric,
)
from encyclopedia.check.metric_catalog import catalog, equation_rules
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.formats import join_with_conjunction
from encyclopedia.expressions.definitions import ParsedDisplay, ParsedEquations, read_entry_equations
from encyclopedia.expressions.names import format_key_as_tex, format_name, normalize_key_name
from encyclopedia.expressions.syntax_tree import Definition
from encyclopedia.model.example_results import CheckState, EquationCheck, EquationResults, SymbolCheck

_SYMBOLS_LOCATION = SourceLocation(key_path=("symbols",))
_Verdicts = Mapping[Definition, Verdict]


def check_equations(
    displays: tuple[str, ...], symbols: dict[str, str], see_also: tuple[int, ...] = ()
) -> EquationResults:
    """Compare each definition in `displays` with its metric. `see_also` has the indexes of those under See also."""
    listed_names = set(map(normalize_key_name, symbols))
    equations = read_entry_equations(displays, see_also, {*listed_names, *catalog.CONVENTIONAL_NAMES}, listed_names)
    names_by_symbol, bindings, problems = _bind_symbols(symbols, equations, has_equation=bool(displays))
    inferred_bindings = {
        name: metric
        for name, definitions in equations.definitions.items()
        if name not in listed_names
        and (metric := equation_rules.infer_metric(name, definitions, partial(resolve_metric, bindings=bindings)))
    }
    bindings |= inferred_bindings
    verdicts = {
        definition: check_definition(definition, equations, bindings)
        for definitions in equations.definitions.values()
        for definition in definitions
    }
    defined_symbols = {
        symbol
        for symbol, name in names_by_symbol.items()
        if name in equations.definitions and bindings[name].metric_name in catalog.METRIC_FUNCTIONS
    }
    input_names = {*catalog.INPUT_READERS, *equation_rules.FREE_VARIABLE_NAMES}
    symbol_checks = []
    for symbol, name in names_by_symbol.items():
        if symbol in defined_symbols:
            verdict = _summarize_symbol(name, equations, bindings, verdicts)
        elif defined_symbols and (name in equations.referenced_names or bindings[name].metric_name in input_names):
            continue
        else:
            verdict = Verdict("unchecked", equations.parse_error or "no equation has it alone on one side")
        symbol_tex = equations.tex_by_name.get(name) or format_key_as_tex(symbol)
        symbol_checks.append(SymbolCheck(symbol_tex, symbols[symbol], verdict.state, _format_sentence(verdict.detail)))
        location = _SYMBOLS_LOCATION.locate_child(symbol)
        if verdict.state == "wrong":
            message = f"the equation for {symbol} is not {symbols[symbol]}: {verdict.detail}"
            problems.append(Problem("wrong-equation", message, location))
        elif verdict.state == "unchecked":
            message = f"the equation for {symbol} was not checked, because {verdict.detail}"
            problems.append(Problem("unchecked-equation", message, location, verdict.hint))
    for name, metric in inferred_bindings.items():
        if (verdict := _summarize_symbol(name, equations, bindings, verdicts)).state == "wrong":
            symbol = format_name(equations.tex_by_name[name])
            message = f"the equation for {symbol} is not {metric.metric_name}: {verdict.detail}"
            problems.append(Problem("wrong-equation", message, _SYMBOLS_LOCATION))
    display_checks = tuple(
        EquationCheck("unchecked", "It is under See also, and none of the entry's symbols depends on it.")
        if index in see_also and not any(definition in verdicts for definition in display.definitions)
        else _summarize_display(display, equations, bindings, verdicts)
        for index, display in enumerate(equations.displays)
    )
    return EquationResults(tuple(symbol_checks), display_checks, tuple(problems))


def _bind_symbols(
    symbols: Mapping[str, str], equations: ParsedEquations, has_equation: bool
) -> tuple[dict[str, str], dict[str, MetricSpec], list[Problem]]:
    """Return the name for each valid key of `symbols`, the metric for each name, and a problem for each invalid key."""
    names_by_symbol: dict[str, str] = {}
    bindings: dict[str, MetricSpec] = {}
    problems: list[Problem] = []
    for symbol, metric_name in symbols.items():
        name, metric = normalize_key_name(symbol), catalog.parse_metric_name(metric_name)
        if not metric:
            message = f'"{metric_name}" is not a metric'
            hint = suggest_closest_name(metric_name, [*catalog.METRIC_FUNCTIONS, *catalog.INPUT_READERS])
            problems.append(Problem("bad-symbol", message, _SYMBOLS_LOCATION.locate_child(symbol), hint))
        elif name in bindings:
            problems.append(Problem("bad-symbol", f'"{symbol}" is listed twice', _SYMBOLS_LOCATION.locate_key(symbol)))
        elif name not in equations.tex_by_name and not equations.parse_error:
            message = f'"{symbol}" is not in the entry\'s equation' if has_equation else "the entry has no equation"
            hint = suggest_closest_name(name, equations.tex_by_name)
            problems.append(Problem("bad-symbol", message, _SYMBOLS_LOCATION.locate_key(symbol), hint))
        else:
            bindings[name], names_by_symbol[symbol] = metric, name
    return names_by_symbol, bindings, problems


def _summarize_symbol(name: str, equations: ParsedEquations, bindings: MetricBindings, verdicts: _Verdicts) -> Verdict:
    """Combine the `verdicts` for the definitions of `name`. Every one that can be evaluated must match the metric."""
    definitions = equations.definitions[name]
    definitions = [definition for definition in definitions if not definition.is_approximate] or definitions
    decisive_definition = min(
        definitions, key=lambda definition: ("wrong", "checked", "unchecked").index(verdicts[definition].state)
    )
    verdict = verdicts[decisive_definition]
    if verdict.state != "checked":
        return verdict
    dependencies = _find_unchecked_dependencies(decisive_definition, equations, bindings, verdicts)
    detail = verdict.detail + _describe_dependencies(dependencies)
    for other_verdict in (verdicts[definition] for definition in definitions):
        if other_verdict.state == "unchecked" and not other_verdict.is_alias:
            return Verdict("checked", f"{detail}; another form was not checked, because {other_verdict.detail}")
    return Verdict("checked", detail)


def _summarize_display(
    display: ParsedDisplay, equations: ParsedEquations, bindings: MetricBindings, verdicts: _Verdicts
) -> EquationCheck:
    """Combine the `verdicts` for `display`. It is "checked" only if all its parts and their dependencies are."""
    mismatch_sentences: list[str] = []
    checked_sentences: list[str] = []
    unchecked_sentences: list[str] = []
    has_unchecked_dependency = False
    checked_names = {
        definition.name
        for definition in display.definitions
        if definition in verdicts and verdicts[definition].state == "checked"
    }
    for definition in display.definitions:
        if definition in verdicts:
            verdict = verdicts[definition]
        elif definition.is_number:
            verdict = Verdict("unchecked", "it is a single value")
        else:
            verdict = Verdict("unchecked", "the entry has its own definition, or does not use this one")
        name, metric = format_name(definition.tex), resolve_metric(definition.name, bindings)
        if metric and verdict.state == "wrong":
            mismatch_sentences.append(f"The equation for {name} is not {metric.metric_name}: {verdict.detail}.")
        elif metric and verdict.state == "checked":
            dependencies = _find_unchecked_dependencies(definition, equations, bindings, verdicts)
            has_unchecked_dependency |= bool(dependencies)
            detail = verdict.detail.replace(
                "equation agrees with the metric", f"equation for {name} agrees with {metric.metric_name}"
            )
            checked_sentences.append(_format_sentence(detail + _describe_dependencies(dependencies)))
        elif not (verdict.is_alias and checked_names):
            subject = "Another form of" if definition.name in checked_names else "The equation for"
            unchecked_sentences.append(f"{subject} {name} was not checked, because {verdict.detail}.")
    subject = "The rest" if display.definitions else "It"
    unchecked_sentences += [f"{subject} was not checked, because {reason}." for reason in display.skip_reasons]
    state: CheckState = "partly-checked" if unchecked_sentences or has_unchecked_dependency else "checked"
    sentences = dict.fromkeys(mismatch_sentences + checked_sentences + unchecked_sentences)
    detail = " ".join(sentences) or "It holds no equality."
    return EquationCheck("wrong" if mismatch_sentences else state if checked_sentences else "unchecked", detail)


def _find_unchecked_dependencies(
    definition: Definition, equations: ParsedEquations, bindings: MetricBindings, verdicts: _Verdicts
) -> list[str]:
    """Return the defined but unchecked names that `definition` reads. An error in one could cancel another error."""
    return [
        format_name(equations.tex_by_name[name])
        for name in dict.fromkeys(definition.input_names)
        if name in equations.definitions
        and name != definition.name
        and not is_trial_input(name, bindings)
        and not all(
            verdicts[dependency].state == "checked" or verdicts[dependency].is_alias
            for dependency in equations.definitions[name]
        )
    ]


def _describe_dependencies(names: list[str]) -> str:
    if not names:
        return ""
    return f", using the entry's {join_with_conjunction(names)}, which {'were' if names[1:] else 'was'} not checked"


def _format_sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:] + "."
