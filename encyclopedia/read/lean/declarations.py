"""Group Lean tokens into declarations, each with its full name and the namespaces that are visible to it."""

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.read.lean.commands import (
    DECLARATION_KEYWORDS,
    MAX_DEPTH,
    MAX_OPENS,
    MODIFIERS,
    NOTATION_KEYWORDS,
    THEOREM_KEYWORDS,
    OpenNamespace,
    parse_open_command,
    parse_scope_name,
    split_commands,
)
from encyclopedia.read.lean.tokens import (
    LeanTokenKind,
    QualifiedName,
    Token,
    get_token_text,
    split_qualified_name,
)
from encyclopedia.read.lean.variables import SectionVariables

# A command is split at its keyword, so its tokens may end with the next one's modifiers or with a Mathlib command.
_TRAILING_WORDS = MODIFIERS | {"local", "scoped", "notation3", "initialize_simps_projections", "library_note"}


class Scope(Struct, frozen=True):
    """The scope of a command. `variable_commands` holds the tokens of the `variable` commands in effect."""

    namespace: QualifiedName = ()
    open_namespaces: tuple[OpenNamespace, ...] = ()
    variable_commands: tuple[list[Token], ...] = ()
    is_mutual: bool = False


class Declaration(Struct):
    """A declaration, whose `tokens` start at its keyword.

    `group_index` increases through the file, and is shared within a `mutual` block. `variable_context` declares the
    section variables that the declaration takes.
    """

    name: QualifiedName
    tokens: list[Token]
    scope: Scope
    group_index: int
    is_protected: bool
    variable_context: str = ""

    @property
    def keyword(self) -> str:
        return self.tokens[0].text

    @property
    def own_tokens(self) -> list[Token]:
        """`tokens` without those at the end that belong to the next command."""
        tokens = self.tokens
        end = next(
            (
                index
                for index, token in enumerate(tokens)
                if token.is_first_on_line and token.indent <= tokens[0].indent and token.text in _TRAILING_WORDS
            ),
            len(tokens),
        )
        # `meta` is the only modifier that may also be an identifier.
        while tokens[end - 1].text in MODIFIERS - {"meta"}:
            end -= 1
        return tokens[:end]


def parse_declarations(tokens: list[Token]) -> list[Declaration]:
    """Return the declarations in `tokens`, in source order."""
    declarations: list[Declaration] = []
    scopes = [Scope()]
    next_command_opens: tuple[OpenNamespace, ...] = ()
    exports: tuple[OpenNamespace, ...] = ()
    namespaces: set[QualifiedName] = set()
    group_index = 0
    context_tracker = _ContextTracker()
    for command, is_protected in split_commands(tokens):
        keyword, scope = command[0].text, scopes[-1]
        if not scope.is_mutual:
            group_index += 1
        if keyword == "namespace":
            for component in parse_scope_name(command):
                scopes.append(replace(scopes[-1], namespace=(*scopes[-1].namespace, component)[: MAX_DEPTH + 1]))
                namespaces.add(scopes[-1].namespace)
        elif keyword in ("section", "mutual"):
            scopes += [replace(scope, is_mutual=keyword == "mutual")] * (len(parse_scope_name(command)) or 1)
        elif keyword == "end":
            del scopes[max(1, len(scopes) - (len(parse_scope_name(command)) or 1)) :]
        elif keyword == "variable":
            scopes[-1] = replace(scope, variable_commands=(*scope.variable_commands, command[:MAX_OPENS])[-MAX_OPENS:])
        elif keyword in ("open", "export"):
            opens, end = parse_open_command(command, 0)
            opens = _expand_open_namespaces(
                opens, scope.namespace, scope.open_namespaces + next_command_opens, namespaces
            )
            if keyword == "export":
                exports = (exports + opens)[-MAX_OPENS:]
            elif get_token_text(command, end) == "in":
                next_command_opens = (next_command_opens + opens)[-MAX_OPENS:]
            else:
                scopes[-1] = replace(scope, open_namespaces=(scope.open_namespaces + opens)[-MAX_OPENS:])
        elif keyword in DECLARATION_KEYWORDS:
            name = _parse_declaration_name(command, scope.namespace)
            inner_opens = tuple(
                inner_open
                for index, token in enumerate(command)
                if token.text == "open"
                for inner_open in parse_open_command(command, index)[0]
            )
            # The body of `A.b` is read inside the namespace `A`.
            body_namespace = name[:-1] if name[: len(scope.namespace)] == scope.namespace and name else scope.namespace
            opens = exports + scope.open_namespaces + next_command_opens
            body_scope = replace(
                scope,
                namespace=body_namespace,
                open_namespaces=(opens + _expand_open_namespaces(inner_opens, body_namespace, opens, namespaces)),
            )
            if len(name) <= MAX_DEPTH:
                namespaces.update(name[:length] for length in range(1, len(name) + 1))
                declarations.append(Declaration(name, command, body_scope, group_index, is_protected))
                context_tracker.add_declaration(declarations[-1])
        context_tracker.apply_command(command, len(scopes), scopes[-1].is_mutual)
        if keyword in DECLARATION_KEYWORDS or all(token.text != "in" for token in command):
            next_command_opens = ()
    return declarations


class _ContextTracker:
    """Sets the `variable_context` of each named declaration from the commands before it."""

    def __init__(self) -> None:
        self._variables = SectionVariables()
        self._theorems: list[Declaration] = []
        self._follows_prefix = False

    def add_declaration(self, declaration: Declaration) -> None:
        if declaration.keyword in THEOREM_KEYWORDS:
            self._theorems.append(declaration)
        elif declaration.name:
            declaration.variable_context = self._variables.format_definition_context(declaration.own_tokens)

    def apply_command(self, command: list[Token], depth: int, in_mutual: bool) -> None:
        """Apply `command`, after which `depth` scopes are open."""
        keyword, variables = command[0].text, self._variables
        arguments = command[1:]
        while arguments and arguments[-1].text in (*MODIFIERS, "local", "scoped"):
            arguments.pop()
        is_prefix = bool(arguments) and arguments[-1].text == "in"
        # Lean expands `first in second` to a section that holds both commands.
        inner_depth = depth + (is_prefix or self._follows_prefix)
        if keyword == "variable":
            variables.declare_variables(arguments, inner_depth)
        elif keyword == "include":
            variables.include_variables(arguments, inner_depth)
        elif keyword == "omit":
            variables.omit_variables(arguments, inner_depth)
        elif keyword in NOTATION_KEYWORDS:
            variables.declare_notation(command, inner_depth)
        if self._theorems and not in_mutual:
            context = variables.format_context([theorem.tokens for theorem in self._theorems])
            while self._theorems:
                self._theorems.pop().variable_context = context
        if not is_prefix:
            variables.close_scopes(depth)
        self._follows_prefix = is_prefix


def _parse_declaration_name(command: list[Token], namespace: QualifiedName) -> QualifiedName:
    """Return the declaration's full name, which is empty for a notation and for an anonymous instance."""
    index = 2 if get_token_text(command, 1) in ("inductive", "abbrev") else 1
    if get_token_text(command, index + 1) == "priority":
        index = next((position + 1 for position, token in enumerate(command) if token.text == ")"), index)
    if command[0].text in NOTATION_KEYWORDS or index >= len(command) or command[index].kind is not LeanTokenKind.WORD:
        return ()
    name = split_qualified_name(command[index].text)
    return name[1:] if name[0] == "_root_" else namespace + name


def _expand_open_namespaces(
    opens: tuple[OpenNamespace, ...],
    namespace: QualifiedName,
    earlier_opens: tuple[OpenNamespace, ...],
    known_namespaces: set[QualifiedName],
) -> tuple[OpenNamespace, ...]:
    """Return `opens` with the full names that each may denote: in `A`, or after `open A`, `open B` also opens `A.B`."""
    expanded: list[OpenNamespace] = []
    for open_namespace in opens[:MAX_OPENS]:
        bases = [namespace[:length] for length in range(1, len(namespace) + 1)]
        bases += [other.namespace for other in (*earlier_opens, *expanded[-MAX_OPENS:])]
        full_names = dict.fromkeys(base + open_namespace.namespace for base in bases)
        expanded += [
            open_namespace,
            *(replace(open_namespace, namespace=name) for name in full_names if name in known_namespaces),
        ]
    return tuple(expanded[-MAX_OPENS:])
