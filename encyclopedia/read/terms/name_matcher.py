"""Find the forms of entries' names in a text, in one pass. model/word_forms.py defines a form."""

from collections import defaultdict
from collections.abc import Iterable

lazy from ahocorasick_rs import AhoCorasick

from encyclopedia.model.word_forms import fold_case, normalize_punctuation
from encyclopedia.read.terms.patterns import is_word_boundary

# Up to this many substring searches take less time than one pass of the automaton.
_MAX_PREFILTER_LITERALS = 8


class NameMatcher:
    """An automaton for a set of forms."""

    def __init__(self, forms: Iterable[str]) -> None:
        forms_by_literal: dict[str, list[str]] = defaultdict(list)
        for form in forms:
            forms_by_literal[fold_case(form)].append(form)
        self._literals = list(forms_by_literal)
        self._case_sensitive_forms = {
            index: forms for index, (literal, forms) in enumerate(forms_by_literal.items()) if forms != [literal]
        }
        self._automaton = AhoCorasick(self._literals)

    def find_literals(self, folded_text: str) -> list[str]:
        """Return the case-folded text of every occurrence of a form in `folded_text`, including nested ones."""
        return [self._literals[index] for index, _, _ in self._find_matches(folded_text)]

    def find_forms(self, text: str) -> set[str]:
        """Return the forms that occur in `text` outside every occurrence of a longer form.

        Where a case-sensitive form and a case-insensitive one match the same span, only the former counts.
        """
        text = normalize_punctuation(text)
        forms: set[str] = set()
        covered_end = 0
        for index, start, end in sorted(self._find_matches(fold_case(text)), key=lambda match: (match[1], -match[2])):
            if end <= covered_end:
                continue
            if index not in self._case_sensitive_forms:
                forms.add(self._literals[index])
                covered_end = end
            elif matches := [form for form in self._case_sensitive_forms[index] if _has_case(text[start:end], form)]:
                forms.update([form for form in matches if form != self._literals[index]] or matches)
                covered_end = end
        return forms

    def _find_matches(self, folded_text: str) -> list[tuple[int, int, int]]:
        """Return the literal index, start and end of each match that is between word boundaries."""
        if len(self._literals) <= _MAX_PREFILTER_LITERALS and not any(map(folded_text.__contains__, self._literals)):
            return []
        # The padding is at index -1 too, so it is the neighbor at both ends of the text.
        text = folded_text + " "
        return [
            match
            for match in self._automaton.find_matches_as_indexes(folded_text, overlapping=True)
            if ((after := text[match[2]]) == " " or is_word_boundary(after, text[match[2] - 1]))
            and ((before := text[match[1] - 1]) == " " or is_word_boundary(before, text[match[1]]))
        ]


def _has_case(occurrence: str, form: str) -> bool:
    """Return whether `occurrence` has each case-sensitive word of `form` exactly."""
    word_pairs = zip(occurrence.split(" "), form.split(" "), strict=True)
    return all(word == form_word or form_word == fold_case(form_word) for word, form_word in word_pairs)
