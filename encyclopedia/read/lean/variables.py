"""Track `variable`, `include` and `omit`, and select the section variables that Lean adds to a theorem.

The rules are those of `withHeaderSecVars`, `elabVariable`, `elabInclude` and `elabOmit` in Lean's elaborator.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import groupby, pairwise

from msgspec import Struct

from encyclopedia.read.lean.free_names import find_free_names
from encyclopedia.read.lean.signature import count_signature_tokens, find_parameters, find_type_colon
from encyclopedia.read.lean.tokens import (
    LeanTokenKind,
    Token,
    format_qualified_name,
    match_brackets,
    split_qualified_name,
)

_BRACKETS = {"(": ")", "{": "}", "⦃": "⦄", "[": "]"}
_RELATIONS = frozenset("=≠<>≤≥∈∉⊆∣")
_LINE_WIDTH = 100


class _Variable(Struct, eq=False):
    """One section variable. `name` is empty for an anonymous instance, and `index` is its order of declaration."""

    index: int
    name: str
    bracket: str
    type: str
    dependencies: frozenset[_Variable]


class _Binder(Struct, frozen=True):
    bracket: str
    names: list[str]
    type: list[Token]


class SectionVariables:
    """The variables in scope. Each change is logged with its scope `depth`, for `close_scopes` to revert."""

    def __init__(self) -> None:
        self._undo_log: list[tuple[int, Callable[[], object]]] = []
        self._variable_count = 0
        self._by_name: dict[str, list[_Variable]] = defaultdict(list)
        self._by_type: dict[str, list[_Variable]] = defaultdict(list)
        self._dependents: dict[_Variable, list[_Variable]] = defaultdict(list)
        self._closed_instances: list[_Variable] = []
        self._notations: dict[str, list[frozenset[_Variable]]] = defaultdict(list)
        self._included: set[_Variable] = set()
        self._omitted: set[_Variable] = set()
        self._unmatched_omits: list[str] = []

    def close_scopes(self, depth: int) -> None:
        """Revert the changes made in scopes deeper than `depth`."""
        while self._undo_log and self._undo_log[-1][0] > depth:
            self._undo_log.pop()[1]()

    def declare_variables(self, arguments: list[Token], depth: int) -> None:
        """Apply a `variable` command. A binder without a type updates the brackets of an existing variable."""
        for binder in _parse_binders(arguments):
            if not isinstance(binder, _Binder):
                break
            type_text = _format_tokens(binder.type)
            if binder.bracket == "[" and not binder.names and self._by_name.get(type_text):
                binder = _Binder("[", [type_text], [])
            dependencies = self._resolve_names(find_free_names(binder.type))
            for name in binder.names or [""]:
                if not binder.type and self._by_name.get(name):
                    self._update_bracket(self._by_name[name][-1], binder.bracket, depth)
                else:
                    self._add_variable(
                        _Variable(self._variable_count, name, binder.bracket, type_text, dependencies), depth
                    )

    def include_variables(self, arguments: list[Token], depth: int) -> None:
        """Apply an `include` command. Of variables with the same name, Lean includes the first."""
        for name in _parse_binders(arguments):
            if isinstance(name, str) and self._by_name.get(name):
                self._move_variable(self._by_name[name][0], self._omitted, self._included, depth)

    def omit_variables(self, arguments: list[Token], depth: int) -> None:
        """Apply an `omit` command. Lean matches types by unification, so one with no textual match is displayed."""
        for binder in _parse_binders(arguments):
            if isinstance(binder, str) or binder.names:
                matches = self._by_name.get(binder if isinstance(binder, str) else binder.names[0], [])
            else:
                type_text = _format_tokens(binder.type)
                dependencies = self._resolve_names(find_free_names(binder.type))
                candidates = self._by_type.get(type_text.replace(" ", ""), [])
                matches = [variable for variable in candidates if variable.dependencies == dependencies]
                if not matches:
                    self._append_item(self._unmatched_omits, f"[{type_text}]", depth)
            for variable in matches:
                self._move_variable(variable, self._included, self._omitted, depth)

    def declare_notation(self, command: list[Token], depth: int) -> None:
        """Record the variables in a notation's expansion, which a statement mentions by using the notation."""
        arrow = next((index for index, token in enumerate(command) if token.text == "=>"), len(command))
        atoms = [token.text.strip('" ') for token in command[:arrow] if token.text.startswith('"')]
        parameters = {token.text for token in command[:arrow]}
        variables = self._resolve_names(find_free_names(command[arrow + 1 :]) - parameters)
        if variables and atoms and atoms[0]:
            # The tokenizer splits an atom that is not an identifier into characters.
            self._append_item(self._notations[atoms[0] if atoms[0].isidentifier() else atoms[0][0]], variables, depth)

    def format_context(self, theorems: list[list[Token]]) -> str:
        """Return the commands that declare just the variables of `theorems`: one theorem, or a `mutual` block's."""
        if not self._undo_log:
            return ""
        headers = [tokens[2 : count_signature_tokens(tokens)] for tokens in theorems]
        # Skip the universe parameters in `theorem name.{u}`.
        headers = [
            header[match_brackets(header).get(1, 0) + 1 :] if _has_universes(header) else header for header in headers
        ]
        names = set[str]().union(*(find_free_names(header, is_header=True) for header in headers))
        mentioned = _add_dependencies(self._resolve_names(names))
        included = self._included - mentioned
        if any(map(_searches_hypotheses, headers)):
            included |= self._find_dependents(mentioned, _is_relation, self._omitted)
        selected = _add_dependencies(mentioned | included)
        selected |= set(self._closed_instances) - self._omitted
        selected |= self._find_dependents(selected, lambda variable: variable.bracket == "[", self._omitted)
        has_instances = any(variable.bracket == "[" for variable in selected)
        commands = {
            "variable": list(_format_binders(_sort_variables(selected))),
            "include": [
                format_qualified_name((variable.name,)) for variable in _sort_variables(included) if variable.name
            ],
            "omit": self._unmatched_omits if has_instances else [],
        }
        return "\n".join(_wrap_command(keyword, arguments) for keyword, arguments in commands.items() if arguments)

    def format_definition_context(self, tokens: list[Token]) -> str:
        """Return the `variable` command for the declaration `tokens`, whose body also takes variables.

        The result may include a variable that a local name shadows, or an instance that the body does not need.
        """
        if not self._undo_log:
            return ""
        parameters = {tokens[index].text for index in find_parameters(tokens[: find_type_colon(tokens)])}
        names = {token.text.partition(".")[0] for token in tokens[2:]} - parameters
        names |= find_free_names(tokens[2 : count_signature_tokens(tokens)], is_header=True)
        selected = _add_dependencies(self._resolve_names(names)) | set(self._closed_instances)
        selected |= self._find_dependents(selected, lambda variable: variable.bracket == "[", frozenset())
        return _wrap_command("variable", list(_format_binders(_sort_variables(selected)))) if selected else ""

    def _find_dependents(
        self, selected: set[_Variable], predicate: Callable[[_Variable], bool], omitted: Container[_Variable]
    ) -> set[_Variable]:
        """Return the unselected variables, except `omitted`, that satisfy `predicate` and depend on no others."""
        reachable, queue = set(selected), list(selected)
        while queue:
            for variable in self._dependents.get(queue.pop(), ()):
                is_candidate = variable not in reachable and variable not in omitted and predicate(variable)
                if is_candidate and variable.dependencies <= reachable:
                    reachable.add(variable)
                    queue.append(variable)
        return reachable - selected

    def _resolve_names(self, names: set[str]) -> frozenset[_Variable]:
        variables = {self._by_name[name][-1] for name in names if self._by_name.get(name)}
        return frozenset(
            variables.union(
                *(notation_variables for name in names for notation_variables in self._notations.get(name, ()))
            )
        )

    def _add_variable(self, variable: _Variable, depth: int) -> None:
        self._variable_count += 1
        if variable.name not in ("", "_"):
            self._append_item(self._by_name[variable.name], variable, depth)
        self._append_item(self._by_type[variable.type.replace(" ", "")], variable, depth)
        for dependency in variable.dependencies:
            self._append_item(self._dependents[dependency], variable, depth)
        if variable.bracket == "[" and not variable.dependencies:
            self._append_item(self._closed_instances, variable, depth)

    def _update_bracket(self, variable: _Variable, bracket: str, depth: int) -> None:
        self._undo_log.append((depth, partial(setattr, variable, "bracket", variable.bracket)))
        variable.bracket = bracket
        if bracket == "[" and not variable.dependencies:
            self._append_item(self._closed_instances, variable, depth)

    def _append_item[T](self, items: list[T], item: T, depth: int) -> None:
        items.append(item)
        self._undo_log.append((depth, items.pop))

    def _move_variable(self, variable: _Variable, source: set[_Variable], target: set[_Variable], depth: int) -> None:
        if variable in source:
            source.remove(variable)
            self._undo_log.append((depth, partial(source.add, variable)))
        if variable not in target:
            target.add(variable)
            self._undo_log.append((depth, partial(target.remove, variable)))


def _parse_binders(tokens: list[Token]) -> Iterator[_Binder | str]:
    """Yield the bracketed binders and bare names that `tokens` start with."""
    closers, index = match_brackets(tokens), 0
    while index < len(tokens):
        token = tokens[index]
        if (
            token.kind is LeanTokenKind.WORD
            and token.text != "in"
            and not (token.is_first_on_line and token.column == 0)
        ):
            yield split_qualified_name(token.text)[0]
            index += 1
            continue
        if token.text not in _BRACKETS or index not in closers:
            return
        bracket, inner = token.text, tokens[index + 1 : closers[index]]
        if bracket == "{" and inner and inner[0].text == "{":
            bracket, inner = "⦃", inner[1:-1]
        name_count = next(
            (count for count, word in enumerate(inner) if word.kind is not LeanTokenKind.WORD), len(inner)
        )
        is_typed = name_count < len(inner) and inner[name_count].text == ":"
        if bracket == "[" and not (is_typed and name_count == 1):
            yield _Binder(bracket, [], inner)
        else:
            yield _Binder(
                bracket, [split_qualified_name(word.text)[0] for word in inner[:name_count]], inner[name_count + 1 :]
            )
        index = closers[index] + 1


def _has_universes(header: list[Token]) -> bool:
    return [token.text for token in header[:2]] == [".", "{"]


def _is_relation(variable: _Variable) -> bool:
    """Return whether the type of `variable` has a relation symbol, which suggests a hypothesis."""
    return variable.bracket != "[" and not _RELATIONS.isdisjoint(variable.type.replace("=>", "").replace("->", ""))


def _searches_hypotheses(header: list[Token]) -> bool:
    """Return whether elaborating `header` may use an unnamed hypothesis: `‹p›`, `by assumption` or `xs[i]`."""
    closers = match_brackets(header)
    for index, (previous, token) in enumerate(pairwise(header), 1):
        if token.text in ("‹", "assumption"):
            return True
        is_index = token.text == "[" and previous.end == token.start and previous.kind is not LeanTokenKind.SYMBOL
        if is_index and index in closers:
            closer, *suffix = header[closers[index] : closers[index] + 2]
            if closer.text == "]" and not (suffix and suffix[0].text in ("?", "!")):
                return True
    return False


def _add_dependencies(variables: Iterable[_Variable]) -> set[_Variable]:
    closure = set(variables)
    queue = list(closure)
    while queue:
        dependencies = queue.pop().dependencies - closure
        closure |= dependencies
        queue += dependencies
    return closure


def _sort_variables(variables: Iterable[_Variable]) -> list[_Variable]:
    return sorted(variables, key=lambda variable: variable.index)


def _format_tokens(tokens: list[Token]) -> str:
    rest = (" " * (previous.end < token.start) + token.text for previous, token in pairwise(tokens))
    return tokens[0].text + "".join(rest) if tokens else ""


def _format_binders(variables: list[_Variable]) -> Iterator[str]:
    """Group adjacent variables of one type, so that the text does not depend on how the source groups them."""
    for (bracket, type_text, _), group in groupby(
        variables, lambda variable: (variable.bracket, variable.type, variable.bracket == "[" and variable.index)
    ):
        names = " ".join(format_qualified_name((variable.name,)) for variable in group if variable.name)
        yield bracket + " : ".join(filter(None, (names, type_text))) + _BRACKETS[bracket]


def _wrap_command(keyword: str, arguments: list[str]) -> str:
    lines = [f"{keyword} {arguments[0]}"]
    for argument in arguments[1:]:
        if len(lines[-1]) + len(argument) < _LINE_WIDTH:
            lines[-1] += f" {argument}"
        else:
            lines.append(f"  {argument}")
    return "\n".join(lines)
