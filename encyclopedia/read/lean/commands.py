"""Split Lean tokens into commands, and parse the commands that open or name a scope."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.read.lean.tokens import (
    LEAN_CLOSING_BRACKETS,
    LEAN_OPENING_BRACKETS,
    LeanTokenKind,
    QualifiedName,
    Token,
    get_token_text,
    split_qualified_name,
)

# These limits bound the work per name, which keeps parsing linear. Real files stay far below them.
MAX_DEPTH = 64
MAX_OPENS = 64

THEOREM_KEYWORDS = frozenset({"theorem", "lemma"})
NOTATION_KEYWORDS = frozenset({"macro", "notation", "infix", "infixl", "infixr", "prefix", "postfix"})
KIND_BY_KEYWORD = {
    **dict.fromkeys(THEOREM_KEYWORDS, "theorem"),
    **dict.fromkeys(("def", "abbrev", "opaque", "irreducible_def"), "definition"),
    **{keyword: keyword for keyword in ("axiom", "instance", "structure", "class", "alias")},
    **{keyword: f"{keyword} type" for keyword in ("inductive", "coinductive")},
}
_UNRESERVED = frozenset({"lemma", "alias", "irreducible_def"})
DECLARATION_KEYWORDS = NOTATION_KEYWORDS.union(KIND_BY_KEYWORD)
MODIFIERS = frozenset({"private", "protected", "public", "noncomputable", "unsafe", "partial", "nonrec", "meta"})
_COMMANDS = (
    DECLARATION_KEYWORDS
    | {"namespace", "section", "mutual", "end", "open", "export", "set_option", "variable", "universe", "example"}
    | {"attribute", "omit", "include", "syntax", "macro_rules", "elab", "elab_rules", "declare_syntax_cat"}
    | {"initialize", "grind_pattern", "add_decl_doc", "simproc", "dsimproc", "run_cmd", "unif_hint", "seal", "unseal"}
)
_COMMAND_START_WORDS = frozenset({*_COMMANDS, *_UNRESERVED, "open", "set_option"})


class OpenNamespace(Struct, frozen=True):
    """An opened namespace. If `visible_names` has (new name, old name) pairs, only those names are visible."""

    namespace: QualifiedName
    visible_names: tuple[tuple[str, str], ...] = ()
    hidden_names: frozenset[str] = frozenset()


def split_commands(tokens: list[Token]) -> Iterator[tuple[list[Token], bool]]:
    """Yield the tokens of each command from its keyword on, without attributes, and whether it is `protected`."""
    tokens = list(_remove_attributes(tokens))
    start, is_protected = None, False
    for index in _find_command_starts(tokens):
        if start is not None:
            yield tokens[start:index], is_protected
        start = index
        is_protected = any(token.text == "protected" for token in tokens[max(0, index - 3) : index])
    if start is not None:
        yield tokens[start:], is_protected


def _remove_attributes(tokens: list[Token]) -> Iterator[Token]:
    """Yield `tokens` without `@[…]` and the brackets of `attribute […]`, where `instance` is not a keyword."""
    depth, starts_line = 0, False
    for index, token in enumerate(tokens):
        text = token.text
        if depth and not (token.column == 0 and text in _COMMANDS):
            depth += (text in LEAN_OPENING_BRACKETS) - (text in LEAN_CLOSING_BRACKETS)
        elif not token.is_quoted and (
            text == "@[" or (text == "[" and get_token_text(tokens, index - 1) == "attribute")
        ):
            depth, starts_line = 1, starts_line or token.is_first_on_line
        else:
            yield replace(token, is_first_on_line=True) if starts_line else token
            depth, starts_line = 0, False


def _find_command_starts(tokens: list[Token]) -> Iterator[int]:
    """Yield the index of the first token of each command."""
    # `open … in` and `set_option … in` are also terms and tactics, so they are deferred until the next token is known.
    prefix_indexes: list[int] = []
    resume_index = command_indent = 0
    for index, token in enumerate(tokens):
        text = token.text
        is_relevant = prefix_indexes or text in _COMMAND_START_WORDS or text[0] == "#"
        if not is_relevant or token.is_quoted or index < resume_index:
            continue
        previous = get_token_text(tokens, index - 1)
        if text in ("open", "set_option"):
            end = parse_open_command(tokens, index)[1] if text == "open" else index + 3
            if get_token_text(tokens, end) == "in":
                prefix_indexes.append(index)
                resume_index = end + 1
                continue
        if text in _UNRESERVED:
            is_command_start = (
                token.is_first_on_line or previous in MODIFIERS or previous == "in"
            ) and _is_declaration_keyword(tokens, index)
        elif text in _COMMANDS:
            is_command_start = previous not in ("deriving", "class")
        else:
            # When indented more than its declaration, `#check` is a tactic and `#s` is a term.
            is_command_start = (
                text[0] == "#"
                and text != "#"
                and (token.is_first_on_line or previous == "in")
                and token.indent <= command_indent
            )
        if is_command_start:
            command_indent = token.indent
            yield from (*prefix_indexes, index)
        if text not in MODIFIERS:
            prefix_indexes.clear()


def _is_declaration_keyword(tokens: list[Token], index: int) -> bool:
    """Return whether the word at `index`, which only Mathlib reserves, is used as a keyword."""
    text_after_name = get_token_text(tokens, index + 2)
    return text_after_name in (":", ":=", "(", "{", "[", "⦃", ".") and tokens[index + 1].kind is LeanTokenKind.WORD


def _is_argument(token: Token) -> bool:
    return token.kind is LeanTokenKind.WORD and token.text not in MODIFIERS and token.text not in ("in", "local")


def parse_scope_name(command: list[Token]) -> QualifiedName:
    """Return the name after `namespace`, `section` or `end`, or () if there is none."""
    has_name = len(command) > 1 and _is_argument(command[1]) and command[1].text != "scoped"
    return (
        split_qualified_name(command[1].text)
        if has_name and (not command[1].is_first_on_line or command[1].column > command[0].column)
        else ()
    )


def parse_open_command(tokens: list[Token], start: int) -> tuple[tuple[OpenNamespace, ...], int]:
    """Return the namespaces that the `open` or `export` at `start` opens, and the index at which it ends."""
    words: list[str] = []
    end = start + 1
    while (
        end < len(tokens)
        and tokens[end].text not in _COMMANDS
        and (tokens[end].column or not tokens[end].is_first_on_line)
    ):
        if not _is_argument(tokens[end]) and tokens[end].text not in ("(", ")", ",", "→"):
            break
        words.append(tokens[end].text)
        end += 1
    if not words or words[0] == "scoped":
        return (), end
    namespace = split_qualified_name(words[0])[:MAX_DEPTH]
    names = [word for word in words[2:] if word not in (")", ",", "→")][: 2 * MAX_OPENS]
    match words[1:2]:
        case ["("]:
            return (OpenNamespace(namespace, visible_names=tuple((word, word) for word in names)),), end
        case ["renaming"]:
            return (OpenNamespace(namespace, visible_names=tuple(zip(names[1::2], names[::2], strict=False))),), end
        case ["hiding"]:
            return (OpenNamespace(namespace, hidden_names=frozenset(names)),), end
    return tuple(OpenNamespace(split_qualified_name(word)[:MAX_DEPTH]) for word in words), end
