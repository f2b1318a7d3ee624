"""The catalog of the theme's words, and lookups in it. See docs/languages.md.

Only the plan and render stages activate a catalog. The read and check stages never see one, so diagnostics, reviews
and their cached results do not depend on it.
"""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache, cached_property, lru_cache

from msgspec import Struct
lazy from babel import Locale, UnknownLocaleError
lazy from babel.numbers import format_decimal

from encyclopedia.diagnostics import suggest_closest_name
from encyclopedia.model.builtin_theme import WORDS_FILE, Message, read_default_messages

PLACEHOLDER_PATTERN = re.compile(r"\{(\w+)\}")


class WordCatalog(Struct, frozen=True, cache_hash=True, dict=True):
    """The theme's English `defaults` and a project's `overrides` in `language`, by dotted key."""

    defaults: frozendict[str, Message] = frozendict()
    overrides: frozendict[str, Message] = frozendict()
    language: str = "en"

    @cached_property
    def constant_words(self) -> dict[str, str]:
        """The messages that have neither plural forms nor placeholders, and so need no formatting, by key."""
        messages = self.defaults | self.overrides
        return {key: message for key, message in messages.items() if isinstance(message, str) and "{" not in message}

    def get_message(self, key: str) -> Message:
        """Return the message for `key`. Raise `LookupError` with a suggestion if there is none."""
        message = self.overrides.get(key, self.defaults.get(key))
        if message is None:
            hint = suggest_closest_name(key, self.defaults)
            raise LookupError(f'{WORDS_FILE} has no key "{key}"' + (f"; {hint}" if hint else ""))
        return message

    def get_language(self, key: str) -> str:
        """Return the language of the message for `key`, which determines its plural rules and digit grouping."""
        return self.language if key in self.overrides else "en"

    def select_text(self, key: str, arguments: Mapping[str, object]) -> tuple[str, Mapping[str, object]]:
        """Return the text of `key` for the plural category of `count`, and `arguments` with `count` formatted."""
        message, count = self.get_message(key), arguments.get("count")
        if not isinstance(count, int):
            return message if isinstance(message, str) else message["other"], arguments
        language = self.get_language(key)
        if not isinstance(message, str):
            message = message.get(_get_plural_category(count, language), message["other"])
        return message, {**arguments, "count": _format_count(count, language)}

    def format_word(self, key: str, /, **arguments: object) -> str:
        """Return the plain text for `key`, with each placeholder replaced by its value in `arguments`."""
        text, values = self.select_text(key, arguments)
        return fill_placeholders(key, split_placeholders(text), values) if "{" in text else text


_active_catalog: ContextVar[WordCatalog] = ContextVar("active_catalog")


def activate_catalog(catalog: WordCatalog) -> AbstractContextManager[object]:
    """Make `format_word` use `catalog` in the current thread, until the returned context manager exits."""
    return _active_catalog.set(catalog)


def get_active_catalog() -> WordCatalog:
    """Return the catalog of the enclosing `activate_catalog` block, or else the English one."""
    return _active_catalog.get(None) or _get_default_catalog()


@cache
def _get_default_catalog() -> WordCatalog:
    return WordCatalog(read_default_messages())


def format_word(key: str, /, **arguments: object) -> str:
    """Return the plain text for `key` in the active catalog. Never memoize the result across builds."""
    catalog = get_active_catalog()
    return catalog.constant_words.get(key) or catalog.format_word(key, **arguments)


def get_word_or_default(key: str, default: str) -> str:
    """Return the word `key` of the active catalog, or `default` if the catalog has no such key."""
    catalog = get_active_catalog()
    return catalog.constant_words.get(key) or (catalog.format_word(key) if key in catalog.defaults else default)


@lru_cache(maxsize=1 << 12)
def split_placeholders(text: str) -> tuple[str, ...]:
    """Return the literal parts of `text` at even indexes, and its placeholder names at odd indexes."""
    return tuple(PLACEHOLDER_PATTERN.split(text))


def fill_placeholders(key: str, parts: tuple[str, ...], arguments: Mapping[str, object]) -> str:
    """Join `parts`, as `split_placeholders` returns them for the message `key`, with the values in `arguments`."""
    output = list(parts)
    try:
        output[1::2] = [str(arguments[name]) for name in parts[1::2]]
    except KeyError as error:
        raise LookupError(f'"{key}" needs a value for {{{error.args[0]}}}') from None
    return "".join(output)


@cache
def find_locale(language: str) -> Locale | None:
    """Return the CLDR locale of the tag `language` or of its primary subtag, or None if CLDR has neither."""
    tag = language.replace("_", "-")
    for candidate in (tag, tag.partition("-")[0]):
        try:
            return Locale.parse(candidate, sep="-")
        except ValueError, UnknownLocaleError:
            continue
    return None


def _get_plural_category(count: int, language: str) -> str:
    locale = None if language == "en" else find_locale(language)
    return locale.plural_form(count) if locale else "one" if count == 1 else "other"


def _format_count(count: int, language: str) -> str:
    locale = None if language == "en" or count < 1000 else find_locale(language)
    return format_decimal(count, locale=locale) if locale else f"{count:,}"
