"""Parse numbers in English words: "twelve", "two thirds", "one in eight", "sixty percent"."""

import re
from fractions import Fraction

from encyclopedia.check.numbers.literals import PERCENT, PERCENT_SIGN, SCALES, NumberLiteral

_UNDER_20 = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten"
    "|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_ORDINALS = "half|third|quarter|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth"
_WORD_VALUES = {word: value for value, word in enumerate(_UNDER_20.split("|"))}
_WORD_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split("|"), 2)} | {"a": 1, "an": 1}
_DENOMINATORS = {word: value for value, word in enumerate(_ORDINALS.split("|"), 2)}
_DENOMINATORS |= {"halve": 2, "fourth": 4, "sixteenth": 16, "twentieth": 20, "hundredth": 100, "thousandth": 1000}

NUMBER_WORD = rf"(?:{_TENS}|{_UNDER_20})"
_UNDER_100 = rf"(?:(?:{_TENS})(?:[-\s](?:one|two|three|four|five|six|seven|eight|nine))?|{_UNDER_20})\b"
_UNDER_1000 = rf"(?:(?:{_UNDER_100}|a)\shundred\b(?:\s(?:and\s)?{_UNDER_100})?|{_UNDER_100})"
_SCALE = r"\s(?:thousand|million|billion|trillion)\b"
_INTEGER = (
    rf"(?:(?:{_UNDER_1000}|a){_SCALE}(?:\s{_UNDER_1000}{_SCALE}){{0,3}}(?:\s(?:and\s)?{_UNDER_1000})?|{_UNDER_1000})"
)
_NUMBER_PHRASE = re.compile(
    rf"""\b(?P<minus>minus\s)?
    (?: (?P<count>{_UNDER_100}|an?)[-\s](?P<ordinal>{"|".join(_DENOMINATORS)})s?\b
      | (?P<numerator>{_INTEGER}|(?<![.,])\d{{1,9}})\sin\s(?P<denominator>{_INTEGER}|\d{{1,9}}\b(?![.,]\d))
      | (?P<integer>{_INTEGER})(?P<and_half>\sand\sa\shalf\b)?(?P<percent>{PERCENT_SIGN})?
      | (?P<half>half)\b
      | (?P<twice>twice)\b
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def read_number_words(text: str) -> list[NumberLiteral]:
    """Return the numbers that `text` spells out. They are exact, so their resolution is 0."""
    numbers = []
    for match in _NUMBER_PHRASE.finditer(text):
        parts: tuple[NumberLiteral, ...] = ()
        if match["ordinal"]:
            value = Fraction(_parse_integer(match["count"]), _DENOMINATORS[match["ordinal"].lower()])
        elif match["numerator"]:
            numerator, denominator = (Fraction(_parse_integer(match[name])) for name in ("numerator", "denominator"))
            parts = tuple(NumberLiteral(part, Fraction(0), *match.span()) for part in (numerator, denominator))
            value = numerator / denominator if denominator else numerator
        elif match["integer"]:
            value = _parse_integer(match["integer"]) + Fraction(bool(match["and_half"]), 2)
        else:
            value = Fraction(1, 2) if match["half"] else Fraction(2)
        scale = PERCENT if match["percent"] else Fraction(1)
        value *= -scale if match["minus"] else scale
        numbers.append(NumberLiteral(value, Fraction(0), *match.span(), scale, parts=parts))
    return numbers


def _parse_integer(phrase: str) -> int:
    if phrase.isdigit():
        return int(phrase)
    total = group = 0
    for word in re.findall("[a-z]+", phrase.lower()):
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        elif word != "and":
            group += _WORD_VALUES[word]
    return total + group
