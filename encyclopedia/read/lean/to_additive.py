"""Infer the names of the declarations that Mathlib's `to_additive` attribute generates.

Mathlib's rules change between releases, and depend on which namespaces have additive versions. Every result is
therefore an inference, which only Lean can confirm.
"""

import re
from collections.abc import Iterator

from encyclopedia.read.lean.declarations import Declaration
from encyclopedia.read.lean.tokens import LeanTokenKind, QualifiedName, Token, match_brackets, split_qualified_name

# A word ends at an underscore, a prime, the end of an order relation, or a capital that follows another character.
_WORD = re.compile(r"[_']|(?:LE|LT|GE|GT|WF)(?=[A-Z])|[A-Z]*[^A-Z_']*")
_LEADING_CAPITALS = re.compile("^[A-Z]+")
_ADDITIVE_WORDS = {
    "div": "Sub",
    "finprod": "Finsum",
    "gpfree": "APFree",
    "hdiv": "HSub",
    "hmul": "HAdd",
    "hpow": "HSMul",
    "hsmul": "HVAdd",
    "inv": "Neg",
    "mabs": "Abs",
    "mconv": "Conv",
    "mlconvolution": "LConvolution",
    "mul": "Add",
    "multipliable": "Summable",
    "npow": "NSMul",
    "one": "Zero",
    "pow": "NSMul",
    "powers": "Multiples",
    "prod": "Sum",
    "rootable": "Divisible",
    "sdiv": "VSub",
    "smul": "VAdd",
    "square": "Even",
    "tprod": "TSum",
    "zpow": "ZSMul",
    "zpowers": "ZMultiples",
}
# The additive form of each of these words is the word with the prefix "Add".
_PREFIXED_WORD = re.compile(
    "(?:sub)?(?:monoid|group)|(?:semi)?(?:grp|conj)|semigroup|magma|torsor|quantale|(?:pre)?haar|units?|cyclic"
    "|commute|commutator|conjugates|irreducible"
)
# Sequences of translated words that Mathlib spells differently, by their lowercase text.
_ADDITIVE_PHRASES = {
    **{f"add{word}".lower(): word for word in ("Antidiagonal", "Indicator", "Single", "Support", "TSupport")},
    **{f"{word}add".lower(): f"Add{word}" for word in ("Comm", "Cancel", "CancelComm", "LeftCancel", "RightCancel")},
    **{f"is{side}canceladd".lower(): f"Is{side}CancelAdd" for side in ("", "Left", "Right")},
    **{f"is{side}regular".lower(): f"IsAdd{side}Regular" for side in ("", "Left", "Right")},
    **{f"zero{separator}le": "Nonneg" for separator in ("", "_")},
    **{f"zero{separator}lt": "Pos" for separator in ("", "_")},
    **{f"le{separator}zero": "Nonpos" for separator in ("", "_")},
    **{f"lt{separator}zero": "Neg" for separator in ("", "_")},
    "divisionaddmonoid": "SubtractionMonoid",
    "iseven": "Even",
    "isoffinorder": "IsOfFinAddOrder",
    "isscalartower": "VAddAssocClass",
    "orderof": "AddOrderOf",
    "subnegaddmonoid": "SubNegMonoid",
    "uniqueprods": "UniqueSums",
}
_MAX_PHRASE_WORDS = 4
# With one of these arguments, the attribute declares no new name.
_NON_GENERATING_ARGUMENTS = ("existing", "self", "none")


def find_additive_names(tokens: list[Token], declarations: list[Declaration]) -> Iterator[tuple[int, QualifiedName]]:
    """Yield the index of each of `declarations` that has `to_additive`, with the inferred name of its additive version.

    `tokens` are those of the whole file, including attributes.
    """
    if not any(token.text == "to_additive" and not token.is_quoted for token in tokens):
        return
    closers = match_brackets(tokens)
    index_by_offset = {declaration.tokens[0].start: index for index, declaration in enumerate(declarations)}
    index_by_suffix: dict[QualifiedName, int] = {}
    end = 0
    for start, token in enumerate(tokens):
        if token.start in index_by_offset:
            index = index_by_offset[token.start]
            name = declarations[index].name
            index_by_suffix |= {name[length:]: index for length in range(len(name))}
        is_command = token.text == "[" and start > 0 and tokens[start - 1].text == "attribute"
        if start < end or token.is_quoted or start not in closers or not (is_command or token.text == "@["):
            continue
        end = closers[start]
        if (explicit_name := _parse_attribute(tokens, start, closers)) is None:
            continue
        following = _iterate_words(tokens, end + 1, token.indent if is_command else -1)
        if is_command:
            indexes = [index_by_suffix.get(split_qualified_name(word.text)) for word in following]
        else:
            indexes = [next((index_by_offset[word.start] for word in following if word.start in index_by_offset), None)]
        for source_index in indexes:
            if source_index is not None and (source_name := declarations[source_index].name):
                additive_name = infer_additive_name(source_name, explicit_name)
                if additive_name and additive_name != source_name:
                    yield source_index, additive_name


def infer_additive_name(name: QualifiedName, explicit_name: QualifiedName = ()) -> QualifiedName:
    """Return the additive form of `name`. The attribute's `explicit_name` replaces as many trailing components."""
    if explicit_name[:1] == ("_root_",):
        return explicit_name[1:]
    return (*map(_translate_component, name[: max(0, len(name) - len(explicit_name))]), *explicit_name)


def _iterate_words(tokens: list[Token], start: int, indent: int) -> Iterator[Token]:
    """Yield the words from `start` on, until another token or a line that is indented by at most `indent`."""
    for index in range(start, len(tokens)):
        token = tokens[index]
        if token.kind is not LeanTokenKind.WORD or (token.is_first_on_line and token.column <= indent):
            return
        yield token


def _parse_attribute(tokens: list[Token], start: int, closers: dict[int, int]) -> QualifiedName | None:
    """Return the name argument of `to_additive` in the attribute list at `start`, or () if it has no such argument.

    Return None if the list generates no additive declaration.
    """
    arguments: list[Token] = []
    index = start + 1
    while index < closers[start] and not (arguments and tokens[index].text == ","):
        if arguments or tokens[index].text == "to_additive":
            arguments.append(tokens[index])
        index = closers.get(index, index) + 1
    words = [token.text for token in arguments[1:] if token.kind is LeanTokenKind.WORD]
    if not arguments or (words and words[0] in _NON_GENERATING_ARGUMENTS):
        return None
    return split_qualified_name(words[0]) if words else ()


def _translate_component(component: str) -> str:
    words = [translated for word in _WORD.findall(component) if word for translated in _translate_word(word)]
    fragments, start = [], 0
    while start < len(words):
        fragment, word_count = words[start], 1
        for length in range(1, _MAX_PHRASE_WORDS + 1):
            phrase = "".join(words[start : start + length])
            if phrase.lower() in _ADDITIVE_PHRASES and not (phrase[0].isupper() and "_" in phrase):
                fragment, word_count = _match_case(_ADDITIVE_PHRASES[phrase.lower()], phrase), length
                break
        fragments.append(fragment)
        start += word_count
    return "".join(fragments)


def _translate_word(word: str) -> list[str]:
    if word.lower() in _ADDITIVE_WORDS:
        return [_match_case(_ADDITIVE_WORDS[word.lower()], word)]
    return [_match_case("Add", word), word.capitalize()] if _PREFIXED_WORD.fullmatch(word.lower()) else [word]


def _match_case(text: str, original: str) -> str:
    """Return `text`, with its leading capitals in lowercase unless `original` starts with a capital."""
    return text if original[0].isupper() else _LEADING_CAPITALS.sub(lambda match: match[0].lower(), text)
