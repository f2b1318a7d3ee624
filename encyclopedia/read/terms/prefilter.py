"""Extract the literals that a text must contain for a regular expression to match, so that few texts are searched."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from encyclopedia.model.address import normalize_nfc

# Alternatives: every matching text contains at least one of them after `normalize_for_prefilter`.
RequiredLiterals = tuple[str, ...]

_TOKEN = re.compile(
    r"""
    (?P<flags> \(\? [imsu]* -? [imsu]* \) )
    | (?P<open> \( (?: \? (?: [imsu]* -? [imsu]* : | > | P?<\w+> ) | (?![?*]) ) )
    | (?P<lookaround> \(\? <? [=!] )
    | (?P<close> \) )
    | (?P<branch> \| )
    | (?P<repeat> \+ [?+]? )
    | (?P<optional> (?: [?*] | \{ (?: \d+ | \d*,\d* ) \} ) [?+]? )
    | (?P<literal> [^][\\.^$(){}] | \\\W )
    | (?P<nonliteral> \\[pPN]\{[^}]*\} | \\[pP][A-Z] | \\[xuU\d][0-9a-fA-F]* | \\[AbBdDsSwWZntrmM] | [.^$]
        | \[ \^?+ \]?+ (?: \\. | [^][\\] )* \] )
    | (?P<unknown> . )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)

# One literal character, or the requirements of any other element of a pattern.
_Element = str | list[RequiredLiterals]


def normalize_for_prefilter(text: str) -> str:
    """Return `text` in the form that literals are matched in: case-folded, with spaces for hyphens."""
    return text.casefold().replace("-", " ").replace("\u0307", "").replace("ı", "i")


@lru_cache(maxsize=1 << 16)
def extract_required_literals(source: str) -> list[RequiredLiterals]:
    """Return the requirements that every match of the regex `source` meets, the most selective first.

    The result is empty if `source` has unrecognized syntax, which could change the meaning of other characters.
    """
    # The stack of open groups, as (is_lookaround, branches).
    groups: list[tuple[bool, list[list[_Element]]]] = [(False, [[]])]
    for token in _TOKEN.finditer(source):
        kind, branches = token.lastgroup, groups[-1][1]
        elements = branches[-1]
        if kind == "literal":
            elements.append(token[0][-1])
        elif kind == "nonliteral":
            elements.append([])
        elif kind in ("repeat", "optional") and elements:
            elements[-1] = _collect_branch_requirements(elements[-1:]) if kind == "repeat" else []
        elif kind == "branch":
            branches.append([])
        elif kind in ("open", "lookaround"):
            groups.append((kind == "lookaround", [[]]))
        elif kind == "close" and len(groups) > 1:
            is_lookaround, _ = groups.pop()
            groups[-1][1][-1].append([] if is_lookaround else _merge_branch_requirements(branches))
        elif kind != "flags":
            return []
    return _merge_branch_requirements(groups[0][1])


def _merge_branch_requirements(branches: list[list[_Element]]) -> list[RequiredLiterals]:
    branch_requirements = [_collect_branch_requirements(elements) for elements in branches]
    if len(branch_requirements) == 1:
        return branch_requirements[0]
    return (
        [tuple([literal for requirements in branch_requirements for literal in requirements[0]])]
        if all(branch_requirements)
        else []
    )


def _collect_branch_requirements(elements: list[_Element]) -> list[RequiredLiterals]:
    runs = "".join([element if isinstance(element, str) else "\0" for element in elements]).split("\0")
    requirements: list[RequiredLiterals] = [(normalize_for_prefilter(run),) for run in runs if run]
    requirements += [literals for element in elements if isinstance(element, list) for literals in element]
    return sorted(requirements, key=lambda literals: -min(map(len, literals)))


def can_match(source: str, prefilter_text: str) -> bool:
    """Return False if the regex `source` cannot match the text that was normalized to `prefilter_text`."""
    return all(any(map(prefilter_text.__contains__, literals)) for literals in extract_required_literals(source))


class TextIndex:
    """A list of texts, normalized once so that many regular expressions can be prefiltered against it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [normalize_for_prefilter(normalize_nfc(text)) for text in texts]
        self._joined_text, self._end_offsets = "".join(self._texts), list(accumulate(map(len, self._texts)))

    def find_candidates(self, source: str) -> list[int]:
        """Return the sorted indexes of the texts that the regex `source` may match."""
        source = normalize_nfc(source)
        requirements, candidates = extract_required_literals(source), set()
        if not (requirements and all(requirements[0])):
            return list(range(len(self._texts)))
        for literal in requirements[0]:
            offset = self._joined_text.find(literal)
            while offset >= 0:
                candidates.add(index := bisect_right(self._end_offsets, offset))
                offset = self._joined_text.find(literal, self._end_offsets[index])
        return [index for index in sorted(candidates) if can_match(source, self._texts[index])]
