"""Read numbers with the context that a measurement depends on: sign, scale, unit and ambiguity."""

import html
import re
from functools import cache
from typing import NamedTuple

from encyclopedia.check.numbers.literals import NumberLiteral, mask_matches, mask_references, read_number, read_numbers
from encyclopedia.check.numbers.number_words import NUMBER_WORD, read_number_words

CONTEXT_LENGTH = 40
MAX_SMALL_COUNT = 12
# Each unit's size in the base unit of its dimension.
UNIT_SIZES: tuple[dict[str, float], ...] = (
    {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "day": 86400},
    {"bit": 1 / 8, "byte": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30},
    {"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9},
    {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3},
    {"µg": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3},
    {"mW": 1e-3, "W": 1, "kW": 1e3, "MW": 1e6, "GW": 1e9},
    {"kbps": 1e3, "Mbps": 1e6, "Gbps": 1e9},
    {"µV": 1e-6, "mV": 1e-3, "V": 1, "kV": 1e3},
    {"mL": 1e-3, "L": 1},
)
# These suffixes may multiply the number, as in "5m users" and "2.5 k", so both sides must have the same one.
SCALE_SUFFIXES = frozenset({"k", "K", "m", "M", "mn", "b", "B", "G", "T", "bp", "bps", "ppm", "ppb", "‰"})
DECREASE_WORD = (
    r"\b(?:fell|fall(?:s|en|ing)?|drop(?:s|ped)?|decreas\w+|declin\w+|reduc\w+|lower(?:s|ed)?|down|lost|loses?|worse)\b"
)

_UNIT_ALIASES = {"us": "µs", "sec": "s", "second": "s", "millisecond": "ms", "microsecond": "µs", "nanosecond": "ns"}
_UNIT_ALIASES |= {"minute": "min", "hour": "h", "hr": "h", "KB": "kB", "ml": "mL"}
_UNIT_ALIASES |= {"kilobyte": "kB", "megabyte": "MB", "gigabyte": "GB", "terabyte": "TB"}
_UNITS = {unit: unit for units in (*UNIT_SIZES, SCALE_SUFFIXES) for unit in units} | _UNIT_ALIASES
_UNITS |= {f"{name}s": unit for name, unit in _UNITS.items() if len(name) > 2 and name.islower()}
_UNIT_SUFFIX = re.compile(r"\$?(?:[-~ \u00a0\u2009\u202f]|\\[,; ])?(?:\\(?:text|mathrm)\{ ?)?([^\W\d_]+|‰)(?![\w=]| =)")

_CHARACTER_REPLACEMENTS = str.maketrans("‐‑‒﹣－μ", "-----µ")
_PATTERN_REPLACEMENTS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x1b\[[\d;]*[A-Za-z]", " "),
        (r"<sup>([^<>]{1,20})</sup>", r"^{\1}"),
        (r"</?(?:a|b|i|em|strong|span|code|sub|br|img|td|th|tr|p|div)\b[^<>\n]{0,500}>", " "),
        (r"\+/?[-−]", "±"),
        (r"(?:\\text)?\{[-−]\}|\\textminus ?", "-"),
        (r"(?<=\d)\*\*(?=-?\d)", "^"),
        (r"\*\*", ""),
        # A nested array is not a wikilink.
        (r"\[\[(?=[\s\[]{0,9}[-+]?\.?\d[\d.e+-]{0,60}(?:[,\]]|\s+[-\d.\]]))", "[ [ "),
        (r"(?i)(?<=[\d)] )minus(?= \d)", "-"),
    )
)
_DECREASE_BEFORE = re.compile(
    rf"(?:{DECREASE_WORD}(?:(?: (?!and |but )[^\W\d]+){{0,2}} by| of)|\b(?:fell|dropped|down)) \$?\Z", re.IGNORECASE
)
_DECREASE_AFTER = re.compile(r" (?:points? )?(?:lower|less|fewer|worse|drop|decrease|decline|reduction)\b")
_INCREASE_BEFORE = re.compile(r"(?:\+|\b(?:r[io]se[sn]?|rais\w+|increas\w+|up)(?: \w+){0,2} by )\$?\Z", re.IGNORECASE)
_SIGNED_BEFORE = re.compile(r"(?:= ?|\b(?:is|was|positive) )\$?\Z")
_APPROXIMATE_BEFORE = re.compile(
    r"(?:[~≈∼<>≤≥]=?|\\(?:approx|sim|[lg]eq?)|\b(?:about|around|roughly|approx\w*\.?|near(?:ly)?|almost|some|circa"
    r"|order(?: of)?|over|under|above|below|within|than|least|most|up to|exceeds?))[ $]*\Z",
    re.IGNORECASE,
)
_APPROXIMATE_AFTER = re.compile(r"\+(?!\d)|-?ish\b| or (?:more|less|fewer|so)\b")
_LABELLED_NUMBERS = re.compile(
    r"\b(?:lines?|issues?|rows?|items?|steps?|runs?|rounds?|phases?|stages?|parts?|half|volumes?|papers?|attempts?"
    r"|experiments?|study|trials?|no\.|python|propositions?|definitions?)"
    r" \d+(?:(?:[-–]|,? (?:and |to )?)\d+)*(?![.,]?\d|%)|\bPython \d[\d.]*|\b(?:19|20)\d\d\b(?!\.\d)|(?<![\d.,])0\d+"
    r"|\b\d+ in \d+\b|\b\d{1,3}(?: \d{3})+\b|\b\d\d? (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)"
    r"|\b(?:January|February|March|April|May|June|July|August|September|October|November|December) \d\d?\b",
    re.IGNORECASE,
)
_NOT_A_QUANTITY = re.compile(
    r"\b10\.\d{4,9}/[^\s,;]+|\barXiv:? ?\d{4}\.\d{4,5}(?:v\d+)?|(?<=\w)\.[a-z]{1,4}:\d[\d,-]*"
    r"|\b(?:no|the|this|that|each|any|which|every) one\b(?![- ](?:hundred|thousand|\w+illion|percent|in)\b)"
    r"|\bone another\b|\b(?:first|second|other) half\b",
    re.IGNORECASE,
)
# Notations whose parts `read_numbers` and `read_number_words` would read as separate numbers.
_COMPOUND = re.compile(
    r"(?<![\w.,])(?:[-−]?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))(?![.,]?\d)(?: ?%)?|\d+(?::\d\d)+\b|\d+ ?[½⅓⅔¼¾]"
    r"|(?!10\D)\d+(?:\.\d+)?(?:\^[{(]?[-−]?\d+[})]?|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)|\d[\d.]* (?:hundred|dozen|lakh|crore)\b)"
    rf"|\b{NUMBER_WORD} (?:point(?: {NUMBER_WORD})+|to the (?:minus )?\w+(?:th|rd|nd)\b|dozen\b)"
    r"|\bhalf an? (?:percent|dozen|thousand|\w+illion)\b",
    re.IGNORECASE,
)
_UNPARSED = re.compile(
    r"(?<![\w@#^{.-])[\w@#^{.-]*\d[\w@^{}.-]*(?<![.-])"
    rf"|\b(?:(?:dozen|hundred|thousand|[mb]illion|trillion)s?|(?:doubl|tripl|quadrupl|halv)(?:e[sd]|ing)|thrice"
    rf"|(?:{NUMBER_WORD}|hundred|thousand)fold)\b",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(
    r"(?!x\d|USD|EUR|GBP)[^\W\d][^\W\d]*\d\w*(?:-\w+)*|[A-Z][A-Z\d]*(?:-[A-Za-z]+)*-\d[\w-]*|v\d[\d.]*|#\d+"
    r"|[^\W\d]*[_^]\{?[\d.]+\}?|(?=\d*[a-f]\d*[a-f\d])[\da-f]{7,64}"
)
_QUALIFIED_NUMBER = re.compile(r"(?:[a-z]+[-@]|x)(\d[\d.]*)", re.IGNORECASE)


class Quantity(NamedTuple):
    """A number and its context. `number` is None for a notation that can only be compared as `text`.

    `is_ambiguous` means that a correct source need not contain it: an approximation, a bound, a label or a small count.
    `is_increase` and `is_decrease` give the direction of a change, and `is_signed` means that it is not a magnitude.
    `is_list_item` means that only a comma joins it to the number whose scale it may share, as in "240, 68 percent".
    """

    text: str
    number: NumberLiteral | None
    unit: str = ""
    is_spelled: bool = False
    is_ambiguous: bool = False
    is_increase: bool = False
    is_decrease: bool = False
    is_signed: bool = False
    is_list_item: bool = False


def normalize_notation(text: str) -> str:
    """Remove markup and terminal escapes from `text`, and use one spelling of each sign."""
    text = html.unescape(re.sub(r"&#(?=\d{9})", " ", text)).translate(_CHARACTER_REPLACEMENTS)
    for pattern, replacement in _PATTERN_REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return text


def read_quantities(text: str, negative_term_prefixes: tuple[str, ...] = ()) -> list[Quantity]:
    """Return the quantities of `text`, which must be normalized, in order. Identifiers such as GO-2 are omitted.

    After one of the words `negative_term_prefixes`, "negative" is part of a term and is not a sign.
    """
    sign_word = _compile_sign_word_pattern(negative_term_prefixes)
    text = mask_references(mask_matches(_NOT_A_QUANTITY, text))
    quantities_by_offset = {match.start(): _parse_compound(match[0]) for match in _COMPOUND.finditer(text)}
    text = mask_matches(_COMPOUND, text)
    label_offsets = {offset for match in _LABELLED_NUMBERS.finditer(text) for offset in range(*match.span())}
    remainder = list(text)
    for parse_numbers in (read_numbers, read_number_words):
        for number in parse_numbers("".join(remainder)):
            is_spelled, is_label = parse_numbers is read_number_words, number.start in label_offsets
            quantities_by_offset[number.start] = _create_quantity(text, number, sign_word, is_spelled, is_label)
            remainder[number.start : number.end] = " " * (number.end - number.start)
    for match in _UNPARSED.finditer("".join(remainder)):
        if not _IDENTIFIER.fullmatch(match[0]):
            quantities_by_offset[match.start()] = Quantity(match[0], None, is_ambiguous=True)
    return [quantities_by_offset[offset] for offset in sorted(quantities_by_offset)]


def get_qualified_number(quantity: Quantity) -> NumberLiteral | None:
    """Return the number in a token such as sub-10, limit@10 or x2.5."""
    match = _QUALIFIED_NUMBER.fullmatch(quantity.text)
    return read_number(match[1]) if match else None


def _parse_compound(text: str) -> Quantity:
    number = read_number(text.replace(",", ".")) if "," in text else None
    return Quantity(text, number, is_ambiguous=True)


@cache
def _compile_sign_word_pattern(negative_term_prefixes: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern for a word at the end of a text that negates the next number."""
    lookbehinds = "".join(f"(?<!{re.escape(prefix)}[ -])" for prefix in negative_term_prefixes)
    return re.compile(rf"{lookbehinds}\b(?:negative|minus) \Z", re.IGNORECASE)


def _create_quantity(
    text: str, number: NumberLiteral, sign_word: re.Pattern[str], is_spelled: bool, is_label: bool
) -> Quantity:
    """Return `number` with the sign, unit and qualifiers that surround it in `text`."""
    start, end = number.start, number.end
    preceding_text = text[max(start - CONTEXT_LENGTH, 0) : start]
    is_increase = bool(_INCREASE_BEFORE.search(preceding_text))
    is_decrease = number.value > 0 and bool(_DECREASE_BEFORE.search(preceding_text) or _DECREASE_AFTER.match(text, end))
    is_signed = number.value < 0 or is_increase or bool(_SIGNED_BEFORE.search(preceding_text))
    if number.value > 0 and (sign := sign_word.search(preceding_text)):
        # "negative 12" may also be a label and a count, so `is_signed` stays false.
        number = number._replace(value=-number.value)
        start = start - len(sign[0])
        preceding_text = preceding_text[: sign.start()]
    suffix = _UNIT_SUFFIX.match(text, end)
    unit = _UNITS.get(suffix[1], "") if suffix else ""
    is_small_count = is_spelled and number.scale == 1 and abs(number.value) <= MAX_SMALL_COUNT
    is_approximate = bool(_APPROXIMATE_BEFORE.search(preceding_text) or _APPROXIMATE_AFTER.match(text, end))
    return Quantity(
        text[start:end],
        number,
        unit,
        is_spelled,
        is_ambiguous=is_label or is_small_count or is_approximate or unit in SCALE_SUFFIXES,
        is_increase=is_increase,
        is_decrease=is_decrease,
        is_signed=is_signed and not is_decrease,
        is_list_item=number.has_shared_scale and text.startswith(",", end),
    )
