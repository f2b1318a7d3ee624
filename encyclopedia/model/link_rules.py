"""Map a repository's paths to published URLs, with the rules in its `links` setting."""

import re
from functools import lru_cache
lazy from urllib.parse import quote

lazy import regex

from encyclopedia.diagnostics import Refusal
from encyclopedia.limits import get_limits
from encyclopedia.model.address import normalize_nfc

# Pairs of a regular expression and a URL template, in order of priority.
LinkRules = tuple[tuple[str, str], ...]

GROUP_REFERENCE = re.compile(r"\\(\d{1,2})|\\g<(\w{1,100})>")


def get_group_key(reference: re.Match[str]) -> int | str:
    """Return the group number or name in `reference`, which is a match of `GROUP_REFERENCE`."""
    name = reference[1] or reference[2]
    return int(name) if name.isdecimal() else name


@lru_cache(maxsize=1 << 14)
def map_path_to_url(rules: LinkRules, path: str) -> str:
    """Return the URL from the first of `rules` whose pattern matches all of `path`, or "". Groups are URL-encoded."""
    timeout = get_limits().regex_timeout_seconds
    for pattern, template in rules:
        try:
            match = regex.fullmatch(normalize_nfc(pattern), normalize_nfc(path), timeout=timeout)
        except TimeoutError:
            message = f"the `links` pattern {pattern} takes over {timeout:g} s on the path {path}"
            raise Refusal(message, "avoid a repeat inside a repeat, such as (a+)+") from None
        if match:
            return _expand_template(template, match)
    return ""


def _expand_template(template: str, match: regex.Match[str]) -> str:
    return GROUP_REFERENCE.sub(lambda reference: quote(match[get_group_key(reference)] or ""), template)
