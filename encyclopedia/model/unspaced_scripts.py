"""The Unicode ranges of scripts that put no space between words, or that attach particles to them.

Each feature combines the same ranges, but the combinations differ, and changing one changes that feature's output.
"""

# The first and last character of each range.
type CharacterRanges = tuple[tuple[str, str], ...]

_THAI_AND_LAO = ("\u0e00", "\u0eff")
_CJK_MARKS = ("\u3005", "\u303f")
_KANA = ("\u3040", "\u30ff")
_HAN = ("\u3400", "\u9fff")
_HANGUL = ("\uac00", "\ud7af")
_COMPATIBILITY_HAN = ("\uf900", "\ufaff")
_FULLWIDTH_FORMS = ("\uff00", "\uffef")
_SUPPLEMENTARY_HAN = ("\U00020000", "\U0003ffff")

# The CJK radicals are the first East Asian block, and most alphabets precede them.
FIRST_CJK_CHARACTER = "\u2e80"

# An entry's name matches beside these characters without a word boundary.
UNSPACED_RANGES: CharacterRanges = (_THAI_AND_LAO, _KANA, _HAN, _HANGUL)
# The search index splits these into bigrams. templates/static/search-engine.js must list the same letters.
BIGRAM_RANGES: CharacterRanges = (*UNSPACED_RANGES, _CJK_MARKS, _SUPPLEMENTARY_HAN)
# CJK letters and punctuation, beside which Markdown emphasis needs no space.
CJK_RANGES: CharacterRanges = (
    (FIRST_CJK_CHARACTER, _HAN[1]),
    _HANGUL,
    _COMPATIBILITY_HAN,
    _FULLWIDTH_FORMS,
    _SUPPLEMENTARY_HAN,
)


def has_character_in(text: str, ranges: CharacterRanges) -> bool:
    """Return whether any character of `text` is in one of `ranges`, none of which may include ASCII."""
    return not text.isascii() and any(first <= character <= last for character in text for first, last in ranges)
