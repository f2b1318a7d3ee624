"""Recognize text that looks like arithmetic but may mean something else, or is false on purpose."""

import re
from itertools import pairwise

from encyclopedia.check.arithmetic import translations
from encyclopedia.check.arithmetic.sides import CONNECTIVE_WORDS, Side, has_space_between

_OTHER_NUMBER_SYSTEM = re.compile(
    r"""\\[pb]?mod | \\equiv | ≡ | \\mathbb\s*\{?[FZ]\}?\s*[_/] | ℤ
    | \b(?: mod | modul(?:o|us|ar) | congruen\w+ | remainders? | clock | (?:in|to)\s(?:binary|octal|hex\w*|ternary|base)
          | base[-\s](?:\d+|two|three|eight|sixteen) | binary\s(?:addition|arithmetic) | GF | finite\sfield
          | characteristic\s(?:\d+|two) | in\s\w+\s(?:ring|field|group) | semiring | tropical | boolean | xor | bitwise
          | nim | overflows? | wraps? | wrapping | saturating | concatenat\w+ | (?:Legendre|Jacobi)\ssymbols? )\b"""
    rf"| \b(?:{translations.NUMBER_SYSTEM_WORDS})\b",
    re.IGNORECASE | re.VERBOSE,
)
# These give the operators another meaning, for decimals as well as for integers.
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:mediants?|Farey|decibels|hours\sand\sminutes|sexagesimal|Excel|spreadsheets?)\b", re.IGNORECASE
)
_FALSITY_WORD = re.compile(
    r"""[✗✘❌] | \b(?: false(?![-\s](?:pos|neg|alarm|disc|clear|rep|acc|rej))\w* | untrue | incorrect\w*
    | wrongly | wrong(?!\s+(?!answer|result|value|way|step|calc|because|since|as|and|but)\w)
    | mistak\w+ | erroneous\w* | absurd\w* | nonsens\w+ | contradict\w+ | fallac\w+ | impossible | typo | hallucinat\w+
    | not\s(?:true|correct|the\scase|a\ssolution) )\b"""
    rf"| \b(?:{translations.FALSITY_WORDS})\b",
    re.IGNORECASE | re.VERBOSE,
)
_ATTRIBUTION = re.compile(
    r"\b(?:if|whether|suppos\w+|assum\w+|imagine|pretend|believ\w+|claim\w*|says?|said|thinks?|insists?|asserts?|prove"
    r"|proof|statements?|propositions?|sentences?|not|wrote|writes|answered|"
    rf"{translations.ATTRIBUTION_WORDS})(?:,? (?:that|dass|que|che|dat))?[\s,:$*(\\]*\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?][)*$\"”]*\s")
_MAX_CONTEXT_LENGTH = 300
# The shapes of a reference, an ideal, a residue class or a Legendre symbol.
_BRACKETED_SHAPE = re.compile(r"[(\[]n[)\]](?:[-+][(\[]n[)\]])*|\(\\[dt]?frac\{-?n\}\{n\}\)")
_CYCLES_SHAPE = re.compile(r"(?:\(n\))+")
# "50 - 20%" is 40 in a shop.
_PERCENT_CHANGE_SHAPE = re.compile(r"n(?:[-+]n\\%)+")
# "1% / 2% / 3% = 20 / 22 / 21" pairs each setting with its result.
_SLASHED_LIST_SHAPE = re.compile(r"n(?:\\%)?(?:/n(?:\\%)?){2,}")
_LABEL_WORD = re.compile(r"level|step|stage|phase|type|class|group|model|case|item|rule|day|week|year|[A-Z]\w+")
_SENTENCE_ADVERBS = frozenset({"hence", "thus", "therefore", "here", "now", "also", "again", "finally"})


def is_quoted_falsehood(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` is a hypothesis, or its sentence or the next one calls something false."""
    preceding_text = _SENTENCE_END.split(text[max(start - _MAX_CONTEXT_LENGTH, 0) : start])[-1]
    following_text = " ".join(_SENTENCE_END.split(text[end : end + _MAX_CONTEXT_LENGTH])[:2])
    return bool(_ATTRIBUTION.search(preceding_text) or _FALSITY_WORD.search(f"{preceding_text} {following_text}"))


def has_other_meaning(text: str, left: Side, right: Side, unit: str) -> bool:
    """Return whether the sides of a relation in `text` may be something other than real numbers in decimal."""
    tokens = (*left.tokens, *right.tokens)
    numbers = [token for token in tokens if token.kind == "number"]
    # Words alone are rarely a calculation, and π is often a variable.
    if not any(number.resolution for number in numbers) or any(token.tex == r"\pi" for token in tokens):
        return True
    if _has_ambiguous_notation(text, left) or _has_ambiguous_notation(text, right):
        return True
    # Even in a formula, != may mean "is not equal to".
    if text.startswith("!=", left.tokens[-1].start):
        return True
    if _CYCLES_SHAPE.fullmatch(right.shape) or (unit and _is_label(text, left)):
        return True
    if _SLASHED_LIST_SHAPE.fullmatch(left.shape) and _SLASHED_LIST_SHAPE.fullmatch(right.shape):
        return True
    if _OTHER_ARITHMETIC.search(text):
        return True
    if not all(number.is_integer for number in numbers):
        return False
    is_binary = all(set(number.tex) <= {"0", "1"} for number in numbers) and right.tokens[-1].kind == "number"
    return is_binary or any(token.tex == "e" for token in tokens) or bool(_OTHER_NUMBER_SYSTEM.search(text))


def _has_ambiguous_notation(text: str, side: Side) -> bool:
    """Return whether `side` may be a range, a date, a reference, a raised decimal point or a shared scale."""
    tokens, shape = side.tokens, side.shape
    if _BRACKETED_SHAPE.fullmatch(shape) or _PERCENT_CHANGE_SHAPE.fullmatch(shape):
        return True
    for earlier, later in pairwise(tokens):
        is_spaced = has_space_between(text, earlier, later)
        # TeX reads 2^35 as a cube times 5, and in prose 7 ^ 2 may be an exclusive or.
        if earlier.tex == "^" and (
            later.value > 9 if later.formula_index else text[earlier.start] == "^" and is_spaced
        ):
            return True
        if text[earlier.start : earlier.end] == "·" and later.is_integer and not is_spaced:
            return True
    numbers = [token for token in tokens if token.kind == "number"]
    has_scale_word = {text[number.start : number.end].endswith(("illion", "thousand")) for number in numbers}
    if len(has_scale_word) > 1 and ("+" in shape or "-" in shape):
        return True
    if not _is_unspaced_prose(text, side):
        return False
    shape = shape.replace(r"\%", "")
    return shape in ("n/n/n", "n-n-n") or (shape == "n-n" and numbers[0].value < numbers[1].value)


def _is_label(text: str, side: Side) -> bool:
    """Return whether `side` may name something, as in "1/2 = 4 cups", "5-1 = 3 points" or "Week 1 + 2 = 40 hours"."""
    first, shape = side.tokens[0], side.shape
    if shape == "n/n" and first.value < side.tokens[2].value and side.tokens[2].value < 10:
        return True
    if shape == "n-n" and _is_unspaced_prose(text, side):
        return True
    word = side.neighbors[0].tex if side.neighbors and side.neighbors[0].kind == "word" else ""
    is_noun = _LABEL_WORD.fullmatch(word) and word.lower() not in CONNECTIVE_WORDS | _SENTENCE_ADVERBS
    return bool(is_noun) and first.is_integer and not first.formula_index and shape[:2] in ("n+", "n-", "n/")


def _is_unspaced_prose(text: str, side: Side) -> bool:
    is_spaced = any(has_space_between(text, *pair) for pair in pairwise(side.tokens))
    return not is_spaced and not side.tokens[0].formula_index
