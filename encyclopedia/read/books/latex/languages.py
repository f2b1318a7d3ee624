"""The main language that a document declares, as a BCP 47 tag."""

import re
from functools import cache

lazy from babel import Locale

from encyclopedia.read.books.latex.document import Document
from encyclopedia.read.books.latex.tokens import parse_key_values

_CTEX_FILES = ("ctex.sty", "ctexcap.sty", "ctexart.cls", "ctexrep.cls", "ctexbook.cls")
# The options of babel that do not name a language.
_BABEL_FLAG = re.compile(r".*=.*|es-.*|active.*|KeepShorthandsActive|noconfigs|showlanguages|nocase|silent|base")
# The names in babel and polyglossia that are not the language's English name in CLDR.
_NAMES_BY_TAG = {
    "de": "ngerman germanb",
    "de-AT": "austrian naustrian",
    "de-CH": "swissgerman nswissgerman",
    "el": "monogreek",
    "en-AU": "australian",
    "en-CA": "canadian",
    "en-GB": "british ukenglish",
    "en-NZ": "newzealand",
    "en-US": "american usenglish",
    "es-MX": "mexican mexico",
    "fa": "farsi",
    "fr": "francais frenchb",
    "fr-CA": "acadian canadien",
    "hu": "magyar",
    "id": "bahasa bahasai",
    "nb": "norsk",
    "nn": "nynorsk",
    "pt": "portuges",
    "pt-BR": "brazil brazilian",
    "ru": "russianb",
    "sl": "slovene",
    "sr-Cyrl": "serbianc",
    "zh-Hans": "chinese-simplified",
    "zh-Hant": "chinese-traditional",
}
_TAGS_BY_ALIAS = {"english": "en"} | {name: tag for tag, names in _NAMES_BY_TAG.items() for name in names.split()}


def find_main_language(document: Document) -> str:
    """Return the tag of the main language of `document`, or "" if it declares none, an unknown one or two."""
    packages = document.options_by_package
    names = {document.main_language or _find_babel_language(document)} - {""}
    # The plain scheme only provides Chinese characters to a document in another language.
    if any("scheme=plain" not in "".join(packages[name]).replace(" ", "") for name in _CTEX_FILES if name in packages):
        names.add("chinese")
    return convert_language_name(names.pop()) if len(names) == 1 else ""


def convert_language_name(name: str) -> str:
    """Return the tag of a language `name` of babel or polyglossia, or "" if it is unknown. `name` may be a tag."""
    if tag := _TAGS_BY_ALIAS.get(name.lower()) or _load_tags_by_name().get(name.lower()):
        return tag
    return name if re.fullmatch(r"[a-z]{2}(?:-[A-Z][a-zA-Z]{1,3})*", name) else ""


def select_language_variant(name: str, variant: str) -> str:
    """Return the name of the regional `variant` of the language `name`, or `name` if that variant is unknown."""
    return next((alias for alias in (variant + name, variant) if alias in _TAGS_BY_ALIAS), name)


def _find_babel_language(document: Document) -> str:
    """Return babel's `main` option, or else the last language among its options, or else among those of the class."""
    options = document.options_by_package.get("babel.sty")
    if options is None:
        return ""
    names = [parse_key_values(option).get("main", "") for option in options]
    if not any(names):
        names = [option for option in options if not _BABEL_FLAG.fullmatch(option)]
    if not any(names):
        class_options = document.options_by_package.get(f"{document.class_name}.cls", [])
        names = list(filter(convert_language_name, class_options))
    # A modifier follows a period, as in "spanish.mexico", and may select a region.
    name, _, modifier = next(filter(None, reversed(names)), "").partition(".")
    return select_language_variant(name, modifier)


@cache
def _load_tags_by_name() -> dict[str, str]:
    return {name.lower().replace(" ", ""): tag.replace("_", "-") for tag, name in Locale("en").languages.items()}
