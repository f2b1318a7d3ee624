"""Convert text to search terms. search-engine.js does the same for a query, and a browser test compares the two."""

import re
from collections import Counter
from functools import lru_cache
from unicodedata import category, normalize
from zlib import crc32

from encyclopedia.model.address import normalize_nfc
from encyclopedia.model.unspaced_scripts import BIGRAM_RANGES, has_character_in

SHARD_COUNT = 128

_DIACRITICS = re.compile("[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670\ufe00-\ufe0f\xad]")
_LETTER_FOLDING = str.maketrans(dict(zip("ßæœøłđıς", ["ss", "ae", "oe", "o", "l", "d", "i", "σ"], strict=True)))
# Arabic, Persian and Urdu keyboards have different code points for yeh, kaf, heh, alef and the digits.
_LETTER_FOLDING |= {0x64A: "\u06cc", 0x649: "\u06cc", 0x643: "\u06a9", 0x671: "\u0627"}
_LETTER_FOLDING |= dict.fromkeys((0x629, 0x6BE, 0x6C1, 0x6D5), "\u0647")
_LETTER_FOLDING |= {zero + digit: str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
# Two words joined by a hyphen, an en dash or a zero-width non-joiner, or a letter with a subscript or superscript.
_COMPOUND = re.compile(
    r"(?<![\w-])([^\W\d_]++)[-\u2010\u2013\u200c]([^\W_]++)(?!-\w)|(?<![^\W_])([^\W\d_])[_^]([^\W_]++)"
)
_GREEK_LETTER = re.compile("[α-ω]")
# A longer word with Greek letters is probably Greek, and not a product of variables.
_MAX_VARIABLE_PRODUCT_LENGTH = 3
_MATH_OPERATOR = re.compile("[\u2200-\u22ff]")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:\+\+|#(?![a-z0-9]))?")
_WORD_IN_CHARACTER_CLASSES = re.compile(r"u+|a+(?:\+\+|#(?!a))?")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])[A-Z]")
_MAX_CAMEL_CASE_LENGTH = 80
_PUNCTUATION_TO_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"+#-_^" else 32 for byte in range(256)
)
_MAX_CACHE_SIZE = 1 << 15

# A dict is faster than `lru_cache`, and this is the inner loop of indexing.
_terms_by_chunk: dict[bytes, tuple[tuple[int, str], ...]] = {}


def split_normalized_words(text: str) -> list[str]:
    """Return the words of `text` without case or diacritics. "C++" and "C#" keep their symbols."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    folded = _fold_text(text)
    # `re` has no class for combining marks, so match on a string of classes: u for unspaced, a for other letters.
    character_classes = "".join(map(_classify_character, folded))
    return [folded[match.start() : match.end()] for match in _WORD_IN_CHARACTER_CLASSES.finditer(character_classes)]


def _fold_text(text: str) -> str:
    if text.isascii():
        return text.lower()
    return normalize_nfc(_DIACRITICS.sub("", normalize("NFKD", text).lower())).translate(_LETTER_FOLDING)


@lru_cache(maxsize=1 << 14)
def _classify_character(character: str) -> str:
    if category(character)[0] not in "LNM":
        return character
    return "u" if has_character_in(character, BIGRAM_RANGES) else "a"


def extract_search_terms(text: str) -> list[str]:
    """Return the words of `text`, with each run of an unspaced script split into its bigrams and last character."""
    terms = []
    for word in split_normalized_words(text):
        terms += (
            [word[index : index + 2] for index in range(len(word))] if _classify_character(word[0]) == "u" else [word]
        )
    return terms


def add_terms(shard_segments: list[str], text: str, field_suffix: str = "") -> None:
    """Append each term of `text` to its shard's segment, followed by `field_suffix`, or else by a count above one."""
    # Splitting at ASCII punctuation is fast, and the chunks repeat so often that most are cached.
    for chunk, count in Counter(text.encode().translate(_PUNCTUATION_TO_SPACE).split()).items():
        suffix = field_suffix if field_suffix or count == 1 else f":{count}"
        for shard, term in _terms_by_chunk.get(chunk) or _tokenize_and_cache_chunk(chunk):
            shard_segments[shard] += term + suffix


def _tokenize_and_cache_chunk(chunk: bytes) -> tuple[tuple[int, str], ...]:
    """Return each term of `chunk` with its shard. A camelCase word also yields its suffix from each inner capital."""
    text = chunk.decode()
    if chunk.isalnum() and chunk[1:].islower():
        terms = [text.lower()]
    else:
        boundaries = _CAMEL_CASE_BOUNDARY.finditer(text) if len(text) <= _MAX_CAMEL_CASE_LENGTH else ()
        terms = extract_search_terms(text) + [
            split_normalized_words(text[boundary.start() :])[0] for boundary in boundaries
        ]
        if not chunk.isalnum():
            terms += _extract_symbols(text, terms) + _join_compounds(text)
    if len(_terms_by_chunk) >= _MAX_CACHE_SIZE:
        _terms_by_chunk.clear()
    # In unspaced text chunks rarely repeat, but bigrams do.
    _terms_by_chunk[chunk] = sharded_terms = tuple(
        map(_assign_shard if text.isascii() else _assign_shard_cached, terms)
    )
    return sharded_terms


def _extract_symbols(text: str, terms: list[str]) -> list[str]:
    """Return the mathematical operators of `text`, and the Greek letters of its short `terms`, such as "Δt"."""
    if text.isascii():
        return []
    products = "".join([term for term in terms if 1 < len(term) <= _MAX_VARIABLE_PRODUCT_LENGTH])
    return _MATH_OPERATOR.findall(text) + _GREEK_LETTER.findall(products)


def _join_compounds(text: str) -> list[str]:
    """Return each compound of `text` as one term: "nonlinear" for "non-linear", and "f1" for "F_1"."""
    if text.isalnum():
        return []
    compounds = map("".join, _COMPOUND.findall(_fold_text(text)))
    return [term for term in compounds if term.isascii() or not has_character_in(term, BIGRAM_RANGES)]


def _assign_shard(term: str) -> tuple[int, str]:
    return get_shard_index(term), f" {term}"


_assign_shard_cached = lru_cache(_MAX_CACHE_SIZE)(_assign_shard)


def create_exact_name_term(name: str) -> str:
    """Return the single term for a whole title or other `name`. A name with no word, such as "∑", uses its checksum."""
    return "=" + ("".join(split_normalized_words(name)) or str(crc32(name.strip().encode())))


def get_shard_index(term: str) -> int:
    """Return the shard of `term`. Terms with the same start share a shard, so that a prefix query loads one file."""
    return crc32(term[: 2 if term[0].isascii() else 1].encode()) % SHARD_COUNT
