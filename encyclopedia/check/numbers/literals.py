"""Parse the numbers in text, TeX and data files, and compare them after rounding."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from encyclopedia.model.unspaced_scripts import FIRST_CJK_CHARACTER


class NumberLiteral(NamedTuple):
    """A number at `text[start:end]`. `resolution` is the value of its last digit, or 0 if it is exact.

    `scale` is the factor of a percent sign or a word such as "million". `has_shared_scale` means that the sign follows
    a later number, as for the 80 in "80 and 95 percent". `parts` are the two numbers of a fraction or a pair.
    """

    value: Fraction
    resolution: Fraction
    start: int
    end: int
    scale: Fraction = Fraction(1)
    has_shared_scale: bool = False
    parts: tuple[NumberLiteral, ...] = ()

    def remove_scale(self) -> NumberLiteral:
        """Return this number without its scale: 75 for 75%."""
        return NumberLiteral(self.value / self.scale, self.resolution / self.scale, self.start, self.end)


PERCENT, _ONE = Fraction(1, 100), Fraction(1)
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALES |= {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "bn": 10**9}
PERCENT_SIGN = r"(?:\s|~|\\[,; ])?(?:\\?%|％|per\s?cent\b|pct\b|percentage\s+points?\b|pp\b)"
_FRACTION_CHARACTERS = dict(zip("½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞", "12 13 23 14 34 15 25 35 45 16 56 18 38 58 78".split(), strict=True))  # noqa: SIM905
SUPERSCRIPTS_TO_ASCII = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹−–", "-+0123456789--")
_DECIMAL = r"\d{1,60}(?:\.\d{1,60})?"
_POWER = r"10(?:\^\{?\(?[-−+]?\d{1,3}(?!\d)\)?\}?|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3})"
_NUMBER = re.compile(
    rf"""(?=[-−–.\\\dm{"".join(_FRACTION_CHARACTERS)}])
    (?P<minus>(?<![\w%)\]}}\-−–])[-−–]\$?|\bminus\s)?
    (?: \\[dt]?frac\s*(?:\{{\s*(?P<tex_numerator>-?{_DECIMAL})\s*\}}\s*\{{\s*(?P<tex_denominator>{_DECIMAL})\s*\}}
                     | (?P<pair>\d\d))
      | (?P<character>[{"".join(_FRACTION_CHARACTERS)}])
      | (?<!\d)(?<![^\W_]\.)
        (?: (?P<bare_power>{_POWER})
          | (?<!\d/)(?P<numerator>\d{{1,60}})[ ]?[/⁄][ ]?(?P<denominator>\d{{1,60}})(?![/\d]|[.,]\d)
          | (?P<digits>(?:[1-9]\d{{0,2}}(?:(?:,|\{{,\}}|\\,|[_'\u00a0\u2009\u202f])\d{{3}}){{1,20}}(?!\d)|\d{{1,60}})
                (?:\.\d{{1,60}})? | (?<![\w.])\.\d{{1,60}})(?!\d)
            (?:[eE](?P<exponent>[-−+]?\d{{1,3}})(?!\w)|\s?(?:[x×·*]|\\times|\\cdot)\s?(?P<power>{_POWER}))?
        )
    )
    (?:[*$]{{0,2}}(?P<percent>{PERCENT_SIGN})|(?P<scale>(?:[kKMB]|\s?bn)\b|[-\s](?ai:thousand|[mb]illion|trillion)\b))?""",
    re.VERBOSE,
)
_LIST_SEPARATOR = re.compile(r"\s?(?:[-–—/±→,]|(?:,\s)?(?:and|or|to|vs\.?|versus|against))\s?")
# Chinese and Japanese have no space before a number, so only letters of alphabets make it part of a name.
_NAME_BEFORE = re.compile(rf"(?:[^\W\d_{FIRST_CJK_CHARACTER}-\U0010ffff]|[^\W_]_\{{?|\^\{{?|#)\Z")
# "per page 20%" and "the table 0.93" state values, although they start like references.
_REFERENCE_NUMBER = rf"(?!(?<=table\s|igure\s)0\.)(?>\d+(?:\.\d+)*)(?!{PERCENT_SIGN})"
_REFERENCE = re.compile(
    r"(?:§\s?|\b(?:(?:sub)?section|chapter|table|figure|equation|appendix|theorem|lemma|version|page"
    rf"|(?:secs?|ch|figs?|eqs?|pp?)\.)[\s~])\(?{_REFERENCE_NUMBER}(?:[-–]{_REFERENCE_NUMBER})?"
    rf"|\b(?:sections|chapters|tables|figures|equations|pages)\s{_REFERENCE_NUMBER}"
    rf"(?:(?:[-–]|,\s|,?\s(?:and|to)\s){_REFERENCE_NUMBER})*",
    re.IGNORECASE,
)
_COMMAND_BEFORE = re.compile(r"\\[A-Za-z]+\Z")
_QUALIFIER_BEFORE = re.compile(r"(?:[^\W\d_]\d{0,4}(?:\.\d{1,4})?[-‐‑]|@)\Z")
_WORD_BEFORE = re.compile(r"(?:\b[a-z]{2,}[-_]|@)\Z")
_NAME_AFTER = re.compile(r"\.\d|(?:st|nd|rd|th)\b|[a-wyzA-Z]+\d")
_NON_NUMERIC_MARKUP = re.compile(
    r"\b\d{4}-\d\d-\d\d(?:T[\d:.]+)?|https?://\S+|\]\([^)\s]{0,500}\)|\[\^[^\]\s]{1,50}\]|&#?\w{1,10};"
    r"|\[\[[^\]|\n]{1,200}(?:\||\]\])|`[^`\s]{0,200}[A-Za-z][/\\.][A-Za-z][^`\s]{0,200}`"
)


def mask_matches(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match of `pattern` with spaces, which preserves the offsets in `text`."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def mask_references(text: str) -> str:
    """Replace dates, link targets, paths and references such as "section 4.2" with spaces."""
    return mask_matches(_REFERENCE, mask_matches(_NON_NUMERIC_MARKUP, text))


def read_numbers(text: str, *, include_qualified: bool = False) -> list[NumberLiteral]:
    """Return the numbers in `text`, except digits in names. `include_qualified` keeps those in top-5 and limit@10."""
    # A source may say "per page 20", so references are masked only in a claim.
    text = mask_matches(_NON_NUMERIC_MARKUP, text) if include_qualified else mask_references(text)
    numbers: list[NumberLiteral] = []
    for match in _NUMBER.finditer(text):
        if not _is_part_of_name(text, match, include_qualified) and (number := _parse_match(match)):
            numbers.append(number)
    for index in range(len(numbers) - 2, -1, -1):
        current, following = numbers[index], numbers[index + 1]
        if (
            following.scale != 1
            and current.scale == 1
            and current.resolution
            and _LIST_SEPARATOR.fullmatch(text, current.end, following.start)
        ):
            scale = following.scale
            numbers[index] = NumberLiteral(
                current.value * scale,
                current.resolution * scale,
                current.start,
                current.end,
                scale,
                has_shared_scale=True,
            )
    return numbers


def read_number(text: str) -> NumberLiteral | None:
    """Return the number that all of `text` consists of, or None."""
    match = _NUMBER.fullmatch(text.strip())
    return _parse_match(match) if match else None


def is_equal_after_rounding(value: Fraction, target: Fraction, resolution: Fraction) -> bool:
    """Return whether `value` rounds to `target` at `resolution`, with ties away from zero. 0 means exact."""
    # Cross-multiplied, because a claim is compared with every number in its source and Fraction's operators are slow.
    scaled_value, scaled_target = value.numerator * target.denominator, target.numerator * value.denominator
    difference = 2 * abs(scaled_value - scaled_target) * resolution.denominator
    tolerance = resolution.numerator * value.denominator * target.denominator
    return (
        not difference or difference < tolerance or (difference == tolerance and abs(scaled_target) > abs(scaled_value))
    )


def list_interpretations(number: NumberLiteral) -> Iterator[NumberLiteral]:
    """Yield the values that `number` may denote: 75% is 0.75 or 75, and 6/8 also states 6 and 8."""
    yield number
    yield from number.parts
    # 0.75% for 0.75 is a mistake, not another scale.
    if number.scale != 1 and (number.has_shared_scale or number.scale > 1 or abs(number.value) > PERCENT):
        yield number.remove_scale()


def _is_part_of_name(text: str, match: re.Match[str], include_qualified: bool) -> bool:
    start = match.start()
    preceding_text = text[max(start - 12, 0) : start]
    if match["digits"] and _NAME_AFTER.match(text, match.end()):
        return True
    if match["tex_numerator"] or match["pair"] or (include_qualified and _WORD_BEFORE.search(preceding_text)):
        return False
    # The x of 3x4 and the command in \approx0.5 start no name.
    if _COMMAND_BEFORE.search(preceding_text) or (preceding_text[-1:] == "x" and preceding_text[-2:-1].isdigit()):
        return False
    return bool(_NAME_BEFORE.search(preceding_text) or _QUALIFIER_BEFORE.search(preceding_text))


def _parse_match(match: re.Match[str]) -> NumberLiteral | None:
    """Return the number for a `match` of `_NUMBER`, or None if its denominator is zero."""
    start, end = match.span()
    sign = -1 if match["minus"] else 1
    scale = PERCENT if match["percent"] else _ONE
    if suffix := (match["scale"] or "").lstrip("-").strip():
        scale = Fraction(SCALES.get(suffix) or SCALES[suffix.casefold()])
    if match["digits"] or match["bare_power"]:
        integer_digits, _, decimal_digits = (match["digits"] or "1").partition(".")
        power = match["exponent"] or (match["power"] or match["bare_power"] or "100")[2:].strip("^{()}")
        exponent = int(power.translate(SUPERSCRIPTS_TO_ASCII)) - len(decimal_digits)
        step_numerator = scale.numerator * 10 ** max(exponent, 0)
        step_denominator = scale.denominator * 10 ** max(-exponent, 0)
        significand = sign * int("".join(filter(str.isdecimal, integer_digits + decimal_digits)))
        return NumberLiteral(
            Fraction(significand * step_numerator, step_denominator),
            Fraction(step_numerator, step_denominator),
            start,
            end,
            scale,
        )
    if match["numerator"] and match["percent"]:
        first, second = (
            NumberLiteral(int(match[name]) * scale, scale, *match.span(name), scale)
            for name in ("numerator", "denominator")
        )
        return second._replace(start=start, end=end, parts=(first, second))
    pair = match["pair"] or _FRACTION_CHARACTERS.get(match["character"])
    digits = pair or (match["tex_numerator"] or match["numerator"], match["tex_denominator"] or match["denominator"])
    numerator, denominator = sign * Fraction(digits[0]), Fraction(digits[1])
    parts = tuple(NumberLiteral(part, Fraction(0), start, end) for part in (numerator, denominator))
    return (
        NumberLiteral(numerator / denominator * scale, Fraction(0), start, end, scale, parts=parts)
        if denominator
        else None
    )
