"""Find the metric names in an example's text, and the number adjacent to each."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from encyclopedia.check.metric_catalog import catalog
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.numbers.literals import NumberLiteral

CONTEXT_LENGTH = 80

# These are ordinary words more often than they are metric names.
_COMMON_WORDS = {"n", "positives", "negatives", "pairs", "hits", "relevant", "union", "intersection", "dice"}
_COMMON_WORDS |= {"ordered_pairs", "tied_pairs", "first_area", "second_area", "first_rank"}
_METRIC_PHRASES = {
    "false positive rate": "fpr",
    "false alarm rate": "fpr",
    "false negative rate": "fnr",
    "miss rate": "fnr",
    "true positive rate": "recall",
    "true negative rate": "specificity",
    "positive predictive value": "precision",
    "negative predictive value": "npv",
    "false discovery rate": "fdr",
    "matthews correlation": "mcc",
    "matthews correlation coefficient": "mcc",
    "cohen's kappa": "kappa",
    "youden's index": "youden_j",
    "youden's j": "youden_j",
    "jaccard index": "jaccard",
    "dice coefficient": "f1",
    "dice score": "f1",
    "f 1": "f1",
    "f 1 score": "f1",
    "f₁": "f1",
    "intersection over union": "iou",
}
_METRIC_PHRASES |= {
    spelling.replace("_", " ").lower(): name
    for name in (*catalog.METRIC_FUNCTIONS, "threshold", "beta")
    for spelling in (name, *catalog.METRIC_ALIASES.get(name, "").split())
    if spelling not in _COMMON_WORDS and "@" not in spelling and not spelling.endswith("_at_k")
}
_SEPARATOR = r"[\s_-]{1,4}"
_PHRASE_ALTERNATIVES = "|".join(
    phrase.replace(" ", _SEPARATOR) for phrase in sorted(_METRIC_PHRASES, key=len, reverse=True)
)
_METRIC_NAME = re.compile(
    rf"""(?<![\w-])(?:(?P<average>micro|macro|weighted)(?:{_SEPARATOR}averaged?)?{_SEPARATOR})?
    (?P<name>{_PHRASE_ALTERNATIVES}|[PR](?=@))
    (?:(?:\s{{0,3}}@\s{{0,3}}|[\s_]at[\s_])(?P<cutoff>k|[1-9]\d{{0,8}})(?![.,/]\d|\s?%))?(?![^\W_])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MARKUP = re.compile(
    r"\[\[[^\]|\n]{1,200}\||\]\([^)\s]{0,500}\)|\\(?:mathrm|mathbf|text|operatorname)\b|\\[,;]|(?<!\w)_|_(?!\w)"
    r"|\\(?=beta|kappa)|[*$`\[\]{}]"
)
_APPROXIMATE = r"about|roughly|approximately|around|nearly|almost|≈|~|\\approx"
_NAME_VALUE_CONNECTOR = re.compile(
    rf"\s*(?P<verb>[=:(]|(?:is|of|was|are|equals|comes\sto)\b)?\s*(?:(?:only|just|exactly|still)\s+)?"
    rf"(?P<approximate>(?:{_APPROXIMATE})\s*)?",
    re.IGNORECASE,
)
_OPERATOR_AFTER = re.compile(r"\s*(?:[-+−/×·÷^]|\\(?:times|cdot|div))\s*[\d(]")
_SENTENCE_END = re.compile(r"[.!?](?=\s|\Z)|\n\s*\n")
_CLAUSE_END = re.compile(r"[.,;:!?](?=\s|\Z)")
# What may precede and follow "recall is 0.6" for it to be a complete statement.
_STATEMENT_START = re.compile(
    r"(?:(?P<sentence>\A|[.!?]\s)|[,;:(—]|[\d%]\s+and\b|\b(?:so|gives?|giving|yields?)\b|,\s+for\b)"
    r"\s*(?P<conjunction>(?:and|but|so|yet|hence|thus)\s+){0,2}(?:(?:the|its|their|an?)\s+)?\Z",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(
    r"\s*(?:(?:and|but)\s+)?(?:at|in|on|for|with|among|above|below|from|under|over|using|by)\b(?!\s+an?\s+\w+\s+of\b)",
    re.IGNORECASE,
)
_AND = re.compile(r"\s+and\s+(?:the\s+|its\s+)?")
_STATEMENT_END = re.compile(
    r"\s*(?:\Z|[.!](?=\s|\Z)|\)|(?:[,;]\s+(?:and\s+|but\s+)?|and\s+)(?!and\b|or\b|but\b|then\b|respectively)[^\W\d])",
    re.IGNORECASE,
)
# After or near one of these words, a value may be hypothetical, a requirement, or that of other data.
_QUALIFIER = re.compile(
    r"\b(?:if|when\w*|unless|suppos\w+|assum\w+|imagine|would|could|should|might|may|must|were|will|not|never|\w+n't"
    r"|than|versus|vs|against|compared?|whereas|while|although|though|instead|otherwise|another|other|rival|competitor"
    r"|baseline|chance|random|perfect|ideal|previous\w*|earlier|before|after\w*|once|then|later|last|next|old\w*|new\w*"
    r"|target|goal|aim\w*|want\w*|need\w*|requir\w+|claim(?:s|ed)|report\w+|say\w*|said|promis\w+|advertis\w+|expect\w*"
    r"|rais\w+|lower\w*|chang\w+|mov\w+|swap\w*|add\w*|remov\w+|drop\w*|without|more|fewer|less|better|worse|second"
    r"|between|mean|gap|difference|sum|product|ratio|class|per|subset|subgroup|only\s+(?:the|on|for))\b|[?\"“]",
    re.IGNORECASE,
)


class MetricMention(NamedTuple):
    """A name in a text. `name` is a metric, an option, or a key of the example in its source spelling.

    `value` is the adjacent number, and `is_approximate` means that a word such as "about" precedes that number.
    """

    name: MetricSpec | str
    start: int
    end: int
    value: NumberLiteral | None = None
    is_approximate: bool = False


class ExampleText:
    """A text with its sentences, clauses and mentions. `keys` are entry-specific names, such as H in "H = 1.5"."""

    def __init__(self, text: str, numbers: Sequence[NumberLiteral], keys: Iterable[str]) -> None:
        self._text = _MARKUP.sub(lambda match: " " * len(match[0]), text).replace("’", "'")
        self._sentence_ends = [match.end() for match in _SENTENCE_END.finditer(self._text)]
        self._clause_ends = [match.end() for match in _CLAUSE_END.finditer(self._text)]
        qualifier = _QUALIFIER.search(self._text)
        self._first_qualified_sentence = self.get_sentence_index(qualifier.start()) if qualifier else len(text) + 1
        self._clauses_with_numbers = {self.get_clause_index(number.start) for number in numbers}
        metric_mentions = list(self._find_metric_mentions())
        self._name_ends = {mention.end for mention in metric_mentions}
        self.mentions = self._attach_values(
            sorted([*metric_mentions, *self._find_key_mentions(keys)], key=lambda mention: mention.start), numbers
        )

    def get_sentence_index(self, offset: int) -> int:
        """Return the index of the sentence that contains `offset`."""
        return bisect_right(self._sentence_ends, offset)

    def get_clause_index(self, offset: int) -> int:
        """Return the index of the clause that contains `offset`."""
        return bisect_right(self._clause_ends, offset)

    def is_at_sentence_start(self, mention: MetricMention) -> bool:
        """Return whether at most a conjunction and an article precede `mention` in its sentence."""
        match = self._match_statement_start(mention)
        return match is not None and match["sentence"] is not None

    def is_plain_statement(self, mention: MetricMention) -> bool:
        """Return whether `mention` and its value form a clause, with no qualifier up to the end of their sentence."""
        if not mention.value or mention.is_approximate:
            return False
        return (
            self.get_sentence_index(mention.start) < self._first_qualified_sentence
            and self._match_statement_start(mention) is not None
            and _STATEMENT_END.match(self._text, max(mention.end, mention.value.end)) is not None
        )

    def _match_statement_start(self, mention: MetricMention) -> re.Match[str] | None:
        start = min(mention.start, mention.value.start) if mention.value else mention.start
        match = _STATEMENT_START.search(self._text, max(start - CONTEXT_LENGTH, 0), start)
        if not match or match[0][:1] not in ",:" or match["sentence"] is not None:
            return match
        # In "precision, recall: 0.6", the name is the last item of a list.
        if match.start() in self._name_ends and start == mention.start:
            return None
        # In "on the training set, recall is 0.6", the previous clause restricts the statement.
        index = self.get_clause_index(match.start())
        has_condition = _PREPOSITION.match(self._text, self._clause_ends[index - 1] if index else 0)
        is_independent = match["conjunction"] or (index in self._clauses_with_numbers and not has_condition)
        return match if is_independent else None

    def _find_metric_mentions(self) -> Iterator[MetricMention]:
        for match in _METRIC_NAME.finditer(self._text):
            phrase = re.sub(_SEPARATOR, " ", match["name"].lower())
            metric_name = _METRIC_PHRASES.get(phrase, phrase)
            end = match.end()
            name = catalog.parse_metric_name(f"{metric_name}@{match['cutoff'].lower()}") if match["cutoff"] else None
            if name is None and metric_name in ("p", "r"):
                continue
            if name is None:
                end = match.end("name")
                name = MetricSpec(metric_name, (("average", match["average"].lower()),) if match["average"] else ())
            yield MetricMention(name, match.start(), end)

    def _find_key_mentions(self, keys: Iterable[str]) -> Iterator[MetricMention]:
        for key in keys:
            # A single letter may also be a word, so it is a name only before = or "is".
            suffix = r"(?=\s*=|\s+is\b)" if len(key) == 1 else r"\b"
            pattern = rf"(?<![\w'-]){_SEPARATOR.join(map(re.escape, key.split('_')))}{suffix}"
            for match in re.finditer(pattern, self._text, re.IGNORECASE if len(key) > 1 else 0):
                if match.end() not in self._name_ends:
                    yield MetricMention(key, *match.span())

    def _attach_values(self, mentions: list[MetricMention], numbers: Sequence[NumberLiteral]) -> list[MetricMention]:
        """Attach to each name the number after it, as in "recall is 0.6", or else before it, as in "60% recall"."""
        numbers_by_start = {
            number.start: number for number in numbers if not _OPERATOR_AFTER.match(self._text, number.end)
        }
        numbers_by_end = {number.end: number for number in numbers}
        updated_mentions: list[MetricMention] = []
        for mention in mentions:
            connector = _NAME_VALUE_CONNECTOR.match(self._text, mention.end)
            assert connector
            prefix = self._text[max(mention.start - CONTEXT_LENGTH, 0) : mention.start]
            preceding_number = numbers_by_end.get(mention.start - len(prefix) + len(prefix.rstrip()))
            value = numbers_by_start.get(connector.end())
            conjunction = _AND.match(self._text, value.end) if value else None
            second_value = numbers_by_start.get(conjunction.end()) if conjunction else None
            previous_mention = updated_mentions[-1] if updated_mentions and not updated_mentions[-1].value else None
            if second_value and previous_mention and _AND.fullmatch(self._text, previous_mention.end, mention.start):
                # "Precision and recall are 0.75 and 0.6".
                updated_mentions[-1], mention = (
                    previous_mention._replace(value=value),
                    mention._replace(value=second_value),
                )
            elif value:
                mention = mention._replace(value=value, is_approximate=bool(connector["approximate"]))
            elif preceding_number and not connector["verb"] and isinstance(mention.name, MetricSpec):
                mention = mention._replace(value=preceding_number)
            if mention.value:
                numbers_by_end.pop(mention.value.end, None)
            updated_mentions.append(mention)
        return updated_mentions
