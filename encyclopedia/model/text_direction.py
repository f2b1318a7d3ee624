"""The writing direction of a language tag."""

import re
from functools import cache
from typing import Literal

Direction = Literal["ltr", "rtl"]

# The languages whose default script is right to left, and the ISO 15924 codes of the right-to-left scripts.
_RTL_LANGUAGES = frozenset(
    (
        *("ar", "acm", "aeb", "afb", "ajp", "apc", "arb", "arc", "ars", "ary", "arz", "azb"),
        *("bal", "bqi", "ckb", "dv", "fa", "glk", "hbo", "he", "iw", "ji", "ks", "lki"),
        *("lrc", "mzn", "nqo", "pes", "pnb", "prs", "ps", "rhg", "sd", "sdh", "skr", "syr"),
        *("ug", "ur", "yi"),
    )
)
_RTL_SCRIPTS = frozenset(
    (
        *("adlm", "arab", "aran", "hebr", "mand", "mend", "nkoo", "rohg", "samr", "syrc", "syre", "syrj"),
        *("syrn", "thaa", "yezi"),
    )
)
# These regions write the language in the Arabic script.
_RTL_REGIONAL_TAGS = frozenset(("az-ir", "ku-iq", "ku-ir", "pa-pk", "uz-af"))
_TAG_WITH_SCRIPT = re.compile(r"[a-z]{2,3}(?:-[a-z]{3})?-([a-z]{4})(?:-|$)")


@cache
def get_language_direction(language: str) -> Direction:
    """Return the direction of the BCP 47 tag `language`. A script subtag, as in "ku-Arab", takes precedence."""
    tag = language.lower().replace("_", "-")
    if match := _TAG_WITH_SCRIPT.match(tag):
        return "rtl" if match[1] in _RTL_SCRIPTS else "ltr"
    subtags = tag.split("-")
    return "rtl" if subtags[0] in _RTL_LANGUAGES or "-".join(subtags[:2]) in _RTL_REGIONAL_TAGS else "ltr"


def has_rtl_characters(data: bytes) -> bool:
    """Return whether the UTF-8 `data` may contain right-to-left letters. A byte search is faster than a pattern."""
    # These start the UTF-8 encodings of U+05C0 to U+07FF and of the right-to-left scripts from U+1E000.
    return any(byte in data for byte in range(0xD7, 0xE0)) or (0xF0 in data and b"\xf0\x9e" in data)
