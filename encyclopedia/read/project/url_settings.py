"""Validate the settings that contain URLs: a repository's `links`, and the [html] table."""

import re

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.link_rules import GROUP_REFERENCE, get_group_key
from encyclopedia.model.provenance import convert_remote_to_url
from encyclopedia.model.settings import HTTP_URL_PATTERN, Repo
from encyclopedia.read.file_system import SourceReadError
lazy from encyclopedia.read.terms.patterns import compile_pattern

# Replaces an invalid rule. It matches no path, but keeps `links` non-empty, so the repository stays private.
_UNMATCHABLE_PATTERN = "(?!)"


def validate_url(url: str, location: SourceLocation, problems: list[Problem]) -> bool:
    """Return whether `url` is a valid HTTP or HTTPS URL. Report it at `location` unless it is valid or empty."""
    is_valid = HTTP_URL_PATTERN.fullmatch(url) is not None
    if url and not is_valid:
        hint = "write it as https://example.org/path/, with no spaces or credentials"
        problems.append(Problem("bad-value", "this is not a web address", location, hint))
    return is_valid


def validate_repo_urls(repo: Repo, location: SourceLocation, problems: list[Problem]) -> Repo:
    """Return `repo` without its invalid `links` rules, and report them and an external repository's invalid `url`."""
    if repo.external and repo.url and not convert_remote_to_url(repo.url):
        validate_url(repo.url, location.locate_child("url"), problems)
    links_location = location.locate_child("links")
    rules = [
        (pattern, template)
        if _validate_rule(pattern, template, links_location, problems)
        else (_UNMATCHABLE_PATTERN, "")
        for pattern, template in repo.links.items()
    ]
    return replace(repo, links=dict(rules))


def _validate_rule(pattern: str, template: str, location: SourceLocation, problems: list[Problem]) -> bool:
    try:
        compiled_pattern = compile_pattern(pattern, ignore_case=False)
    except SourceReadError as error:
        problems.append(error.problem.replace_location(location.locate_key(pattern)))
        return False
    template_location = location.locate_child(pattern)
    group_keys = {*range(compiled_pattern.groups + 1), *compiled_pattern.groupindex}
    for reference in GROUP_REFERENCE.finditer(template):
        if get_group_key(reference) not in group_keys:
            message = f"the pattern has no group for {reference[0]}"
            problems.append(Problem("bad-value", message, template_location, "put that part of it in parentheses"))
            return False
    literal_url = GROUP_REFERENCE.sub("x", template)
    if invalid_text := re.search(r"\\.?|\{\w*\}|\$\d", literal_url):
        message, hint = f"{invalid_text[0]} is not a group reference", r"write \1 or \g<name>, in single quotes"
        problems.append(Problem("bad-value", message, template_location, hint))
        return False
    return validate_url(literal_url, template_location, problems)


def validate_html_table(table: dict[str, str], location: SourceLocation, problems: list[Problem]) -> dict[str, str]:
    """Return the items of the [html] `table` whose key is the URL of a directory, and report the others."""
    directories = {}
    for url, directory in table.items():
        if not url or re.search(r"[?#{}]", url):
            message, hint = "this is not the address of a directory", "write it as https://example.org/book/"
            problems.append(Problem("bad-value", message, location.locate_key(url), hint))
        elif validate_url(url, location.locate_key(url), problems):
            directories[url] = directory
    return directories
