"""Embed in each script and style sheet the words that it names, so that pages need not contain them."""

import re
from collections.abc import Mapping

from msgspec import json

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.builtin_theme import Message
from encyclopedia.model.words import WordCatalog

_SCRIPT_LOOKUP = re.compile(rb"""formatWord\(\s*["']([\w.-]+)["']""")
_STYLE_LOOKUP = re.compile(rb"""word\(["']([\w.-]+)["']\)""")
# `messages` maps a key to its language and its plural forms.
_SCRIPT_FUNCTION = rb"""const formatWord = ((messages) => (key, values = {}) => {
  const [language, forms] = messages[key];
  const text = (values.count >= 0 && forms[new Intl.PluralRules(language).select(values.count)]) || forms.other;
  return text.replace(/\{(\w+)\}/g, (_, name) =>
    name === "count" ? values.count.toLocaleString(language, { numberingSystem: "latn" }) : values[name]);
})(%s);
"""
# `Intl` throws for a malformed tag, so only a valid language and region are passed to it.
_LANGUAGE_AND_REGION = re.compile(r"[a-zA-Z]{2,3}\b(?:-[a-zA-Z]{2}\b)?")


def embed_static_words(files: Mapping[str, bytes], catalog: WordCatalog, problems: list[Problem]) -> dict[str, bytes]:
    """Return `files`, which are by path under templates/, with their words. Append unknown keys to `problems`."""

    def find_messages(pattern: re.Pattern[bytes], name: str) -> dict[str, Message]:
        messages = {}
        for match in pattern.finditer(files[name]):
            try:
                messages[match[1].decode()] = catalog.get_message(match[1].decode())
            except LookupError as error:
                location = SourceLocation(f"templates/{name}", (), files[name].count(b"\n", 0, match.start()) + 1)
                problems.append(Problem("bad-template", str(error), location))
        return messages

    output = dict(files)
    for name, source in files.items():
        if name.endswith(".js") and (messages := find_messages(_SCRIPT_LOOKUP, name)):
            table = {key: _describe_message(message, catalog.get_language(key)) for key, message in messages.items()}
            # The block keeps `formatWord` private to this script.
            output[name] = b"{\n%s%s\n}\n" % (_SCRIPT_FUNCTION % json.encode(table), source)
        elif name.endswith(".css") and (messages := find_messages(_STYLE_LOOKUP, name)):
            output[name] = _replace_style_lookups(source, messages)
    return output


def escape_css_string(text: str) -> str:
    """Return `text` escaped for use between the quotes of a CSS string."""
    return re.sub(r"[^\w ]", lambda match: f"\\{ord(match[0]):06x} ", text)


def _describe_message(message: Message, language: str) -> tuple[str, Mapping[str, str]]:
    match = _LANGUAGE_AND_REGION.match(language.replace("_", "-"))
    return match[0] if match else "en", {"other": message} if isinstance(message, str) else message


def _replace_style_lookups(source: bytes, messages: Mapping[str, Message]) -> bytes:
    def format_string(match: re.Match[bytes]) -> bytes:
        message = messages.get(match[1].decode(), "")
        return f'"{escape_css_string(message if isinstance(message, str) else message["other"])}"'.encode()

    return _STYLE_LOOKUP.sub(format_string, source)
