"""Apply the accent commands of TeX's text mode."""

import unicodedata

COMBINING_CHARACTER_BY_ACCENT = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307",
    '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
    "b": "\u0331", "t": "\u0361",
}  # fmt: skip


def apply_accent(name: str, text: str) -> str:
    r"""Return `text` with the accent command `name` on its first letter. `\^{}` and the like yield their symbol."""
    if not text:
        return "" if name.isalpha() else name
    letter = {"ı": "i", "ȷ": "j"}.get(text[0], text[0])
    return unicodedata.normalize("NFC", letter + COMBINING_CHARACTER_BY_ACCENT[name] + text[1:])
