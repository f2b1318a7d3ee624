"""Validate page addresses for all operating systems, and normalize names for comparison."""

import re
import unicodedata
from functools import lru_cache

_NON_PORTABLE_PATH = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\]|(^|/)(\.|/|$)|[. ]/')
_WINDOWS_DEVICE_NAME = re.compile(r"(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)", re.IGNORECASE)
_ENTRY_ID = re.compile(r"[^\W_][\w.+-]*(?<!\.)")
_LEADING_ARTICLE = re.compile(r"^(the|an|a) (?=.)")
_NON_WORD_CHARACTERS = re.compile(r"[\W_]+")
_NUMBER_OR_TEXT = re.compile(r"(\d+)|(\D+)")
_MAX_NAME_BYTES = 200

ROOT_FILES = frozenset({"entries.json", "llms.txt", "objects.inv", "sitemap.xml"})
# The script that a published book includes to link its terms.
TERM_SCRIPT_PATH = "special/terms.js"


def normalize_nfc(text: str) -> str:
    """Return `text` in Unicode NFC, so that composed and decomposed accents compare equal."""
    return unicodedata.normalize("NFC", text)


def fold_name(name: str) -> str:
    """Return a form of `name` that is equal for names that differ only in case or Unicode composition."""
    return name.lower() if name.isascii() else normalize_nfc(name.casefold())


def is_reserved_address(address: str) -> bool:
    """Return whether a generated page of the site uses `address`."""
    folded = fold_name(address)
    return folded == "404" or folded.startswith("special/")


def is_portable_address(address: str) -> bool:
    """Return whether `address` is a valid path on every common system, and stays inside its directory."""
    has_short_names = all(len(name.encode()) <= _MAX_NAME_BYTES for name in address.split("/"))
    return (
        has_short_names
        and len(address) <= 500
        and not _NON_PORTABLE_PATH.search(address)
        and not _WINDOWS_DEVICE_NAME.search(address)
    )


def get_id_error(entry_id: str) -> str:
    """Return why `entry_id` cannot be an address, or "" if it can."""
    base_characters = (
        entry_id
        if entry_id.isascii()
        else "".join(character for character in entry_id if unicodedata.category(character)[0] != "M")
    )
    if not _ENTRY_ID.fullmatch(base_characters):
        return "an id consists of letters, digits, hyphens, underscores and dots, and starts with a letter or digit"
    if fold_name(entry_id) in ("index", "404", "special"):
        return "the site's own pages use this address"
    if _WINDOWS_DEVICE_NAME.match(entry_id) or len(entry_id.encode()) > _MAX_NAME_BYTES:
        return "not every system can store a file of this name"
    return ""


@lru_cache(maxsize=1 << 16)
def get_title_sort_key(title: str) -> str:
    """Return a sort key for `title` that ignores case, accents, punctuation and a leading article."""
    text = title.casefold()
    if not text.isascii():
        letters = "".join(
            character for character in unicodedata.normalize("NFKD", text) if not unicodedata.combining(character)
        )
        text = normalize_nfc(letters)
    text = _LEADING_ARTICLE.sub("", text.replace("'", "").replace("’", "").lstrip('"“([¿¡ '))
    return _NON_WORD_CHARACTERS.sub(" ", text).strip()


def get_natural_sort_key(name: str) -> list[tuple[int, str]]:
    """Return a sort key for `name` that compares each run of digits by its value, so that "2" precedes "10"."""
    return [(int(digits[:18]) if digits else -1, text) for digits, text in _NUMBER_OR_TEXT.findall(name)]


def get_parent_directory(address: str) -> str:
    """Return the directory that contains `address`, without a trailing slash."""
    return address.rpartition("/")[0]


def get_index_address(directory: str) -> str:
    """Return the address of the index page of `directory`."""
    return f"{directory}/index" if directory else "index"


def is_index_address(address: str) -> bool:
    """Return whether `address` is a directory's index page or the home page."""
    return address == "index" or address.endswith("/index")
