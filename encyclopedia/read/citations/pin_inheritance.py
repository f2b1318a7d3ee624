"""Find the existing pin of a citation that was renamed, moved, restored or merged, so that it is not pinned again."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

lazy from rapidfuzz import fuzz

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.cache.lazy_mapping import LazyMapping
from encyclopedia.model.baseline import BASELINE_FILE
from encyclopedia.model.citation import CitationKey, Pin, PinsByPage, contains_reference
from encyclopedia.model.project import LOCK_FILE, REVIEWS_FILE
from encyclopedia.model.stage_results import ResolvedPage
from encyclopedia.read.citations.citing_texts import CitingTexts
from encyclopedia.read.citations.pin_retention import find_unused_pins
from encyclopedia.read.citations.tracking import CitationTracker
from encyclopedia.read.file_system import SourceReadError, decode_text
from encyclopedia.read.git.commit_file_system import CommitFileSystem
lazy from encyclopedia.read.citations.lock_history import LockHistory
lazy from encyclopedia.read.citations.repository_renames import find_former_keys

# A TOML key, or a token that contains a path separator.
_KEY_OR_PATH = r"^\s*[\w.-]+\s*=|(?<!\S)\S*[/\\]\S*"
# A line with fewer words may be identical to another page's by chance.
_MIN_WORD_COUNT = 3
# The similarity, out of 100, from which two texts count as versions of one text, and the length that is compared.
_MIN_SIMILARITY, _COMPARED_LENGTH = 60, 20_000
# The maximum number of pages that formerly cited a reference that are ranked for each citation.
_MAX_CANDIDATE_COUNT = 50
# The maximum length of the text that is passed to git as an argument.
_MAX_SEARCH_LENGTH = 2000


def inherit_pins(
    citation_keys: Sequence[CitationKey],
    stored_pins: PinsByPage,
    tracker: CitationTracker,
    citing_texts: CitingTexts,
    resolved_pages: LazyMapping[ResolvedPage],
    sources_directory: Path,
    cache: FunctionCache,
) -> PinsByPage:
    """Return `stored_pins` plus the inherited pin of each of `citation_keys` that is not a new citation."""
    unpinned_keys = [key for key in citation_keys if key.lock_key not in stored_pins.get(key.page_id, ())]
    if not unpinned_keys:
        return _add_pins(stored_pins, _inherit_from_articles(citation_keys, stored_pins, tracker, citing_texts))
    with closing(LockHistory(citing_texts.root, cache)) as history:
        # Repository names are updated first, so that the other rules also apply to an edit that renames a repository.
        former_keys = find_former_keys(unpinned_keys, stored_pins, tracker.repositories, sources_directory, history)
        pins = _add_pins(
            stored_pins, {key: stored_pins[former.page_id][former.lock_key] for key, former in former_keys.items()}
        )
        inherited_pins = _inherit_from_articles(citation_keys, pins, tracker, citing_texts)
        if unpinned_keys := [
            key for key in unpinned_keys if key.lock_key not in pins.get(key.page_id, ()) and key not in inherited_pins
        ]:
            finder = _PinFinder(citation_keys, pins, former_keys, tracker, citing_texts, resolved_pages, history)
            inherited_pins |= {
                citation_key: pin for citation_key in unpinned_keys if (pin := finder.find_pin(citation_key))
            }
    return _add_pins(pins, inherited_pins)


def _add_pins(stored_pins: PinsByPage, inherited_pins: dict[CitationKey, Pin]) -> PinsByPage:
    """Return a copy of `stored_pins` that also has `inherited_pins`."""
    pins = stored_pins | {
        page_id: dict(stored_pins.get(page_id, {}))
        for page_id in {citation_key.page_id for citation_key in inherited_pins}
    }
    for citation_key, pin in inherited_pins.items():
        pins[citation_key.page_id][citation_key.lock_key] = pin
    return pins


def _inherit_from_articles(
    citation_keys: Sequence[CitationKey], stored_pins: PinsByPage, tracker: CitationTracker, citing_texts: CitingTexts
) -> dict[CitationKey, Pin]:
    """Return the pins that entries inherit from their `article`. If both have a pin, an outdated one wins."""
    pages = citing_texts.project.pages
    article_pins = {
        entry_source.entry.id: stored_pins[entry_source.article.address]
        for entry_source in citing_texts.project.entry_sources
        if entry_source.article
        and entry_source.article.address in stored_pins
        and entry_source.article.address not in pages
    }
    inherited_pins = {}
    for citation_key in citation_keys if article_pins else ():
        if pin := article_pins.get(citation_key.page_id, {}).get(citation_key.lock_key):
            entry_pin = stored_pins.get(citation_key.page_id, {}).get(citation_key.lock_key)
            if entry_pin is None or entry_pin.hash == tracker.compute_new_pin_hash(citation_key) != pin.hash:
                inherited_pins[citation_key] = pin
    return inherited_pins


def _extract_words(line: str) -> str:
    """Return the words of `line` without its references, or "" if they are too few to identify it."""
    words = re.findall(r"\w+(?:\.\d+)?", re.sub(_KEY_OR_PATH, " ", line))
    return " ".join(words) if len(words) >= _MIN_WORD_COUNT else ""


def _is_similar(first: str, second: str) -> bool:
    return fuzz.ratio(first[:_COMPARED_LENGTH], second[:_COMPARED_LENGTH]) >= _MIN_SIMILARITY


class _PinFinder:
    """Searches the lock, then its history. Source lines are compared only if a candidate pin differs from a new one."""

    def __init__(
        self,
        citation_keys: Sequence[CitationKey],
        stored_pins: PinsByPage,
        former_keys: dict[CitationKey, CitationKey],
        tracker: CitationTracker,
        citing_texts: CitingTexts,
        resolved_pages: LazyMapping[ResolvedPage],
        history: LockHistory,
    ) -> None:
        self._stored_pins, self._tracker, self._citing_texts = stored_pins, tracker, citing_texts
        self._former_keys, self._resolved_pages, self._history = former_keys, resolved_pages, history
        self._used_keys: dict[str, set[str]] = defaultdict(set)
        self._used_pins: dict[str, dict[CitationKey, Pin]] = defaultdict(dict)
        for citation_key in citation_keys:
            self._used_keys[citation_key.page_id].add(citation_key.lock_key)
            if pin := stored_pins.get(citation_key.page_id, {}).get(citation_key.lock_key):
                self._used_pins[citation_key.lock_key][citation_key] = pin
        self._unused_pins: dict[str, dict[CitationKey, Pin]] = defaultdict(dict)
        self._unused_by_basename: dict[tuple[str, str], CitationKey] = {}
        self._pins_by_words: dict[str, dict[str, Pin]] = {}
        self._unused_files: set[tuple[str, str, str]] = set()
        rewritten_hashes = {
            (key.page_id, pin.hash) for pins in self._used_pins.values() for key, pin in pins.items() if pin.repaired
        }
        for citation_key, pin in find_unused_pins(stored_pins, self._used_keys).items():
            if (citation_key.page_id, pin.hash) in rewritten_hashes:
                continue  # An interrupted `pin` left the old key of a reference that it rewrote.
            self._unused_pins[citation_key.lock_key][citation_key] = pin
            self._unused_by_basename[citation_key.lock_key, posixpath.basename(citation_key.page_id)] = citation_key
            self._unused_files.add((citation_key.page_id, citation_key.reference.repo, citation_key.reference.path))

    def find_pin(self, citation_key: CitationKey) -> Pin | None:
        """Return the pin that the unpinned `citation_key` inherits, or None if the citation is new."""
        return (
            self._find_unused_pin(citation_key)
            or self._find_copied_pin(citation_key)
            or self._find_committed_pin(citation_key)
        )

    def _get_source_lines(self, citation_key: CitationKey) -> list[tuple[str, str]]:
        return self._citing_texts.get_lines(
            citation_key, self._resolved_pages[citation_key.page_id].citation_occurrences
        )

    def _find_unused_pin(self, citation_key: CitationKey) -> Pin | None:
        """Find a pin of the same reference that its page no longer uses, as after a rename or a move."""
        unused_pins = self._unused_pins.get(citation_key.lock_key)
        if not unused_pins:
            return None
        new_hash, page_keys = self._tracker.compute_new_pin_hash(citation_key), self._used_keys[citation_key.page_id]

        def rank_candidate(other_key: CitationKey) -> tuple[bool, int, bool]:
            shared_count = len(page_keys & self._stored_pins[other_key.page_id].keys())
            has_same_name = posixpath.basename(other_key.page_id) == posixpath.basename(citation_key.page_id)
            return has_same_name, shared_count, unused_pins[other_key].hash != new_hash

        same_name_key = self._unused_by_basename.get((citation_key.lock_key, posixpath.basename(citation_key.page_id)))
        candidates = [*islice(unused_pins, _MAX_CANDIDATE_COUNT), *([same_name_key] if same_name_key else [])]
        for other_key in sorted(candidates, key=rank_candidate, reverse=True):
            if unused_pins[other_key].hash == new_hash or not self._is_unrelated(citation_key, other_key):
                return unused_pins[other_key]
        return None

    def _is_unrelated(self, citation_key: CitationKey, other_key: CitationKey) -> bool:
        """Return whether `citation_key` is known to occur in different text than the unused `other_key` did."""
        former_key = self._former_keys.get(other_key, other_key)
        if any(map(self._citing_texts.is_suspended, {other_key, former_key})):
            lines_with_words = (line for _, line in self._get_source_lines(citation_key) if _extract_words(line))
            return not any(map(self._citing_texts.has_private_line, lines_with_words))
        git, heads = self._history.git, self._history.head_commits
        if git is None or former_key.lock_key not in self._history.get_head_pins().get(other_key.page_id, ()):
            return False
        matches = git.search_lines(heads[0], posixpath.basename(citation_key.reference.path))
        old_lines = [
            (file, line)
            for file, line in matches
            if file not in (LOCK_FILE, REVIEWS_FILE, BASELINE_FILE) and contains_reference(line, former_key.reference)
        ]
        file_system, new_lines = CommitFileSystem(git, heads[0]), self._get_source_lines(citation_key)
        for old_file, old_line in old_lines:
            old_words, old_text = _extract_words(old_line), ""
            with suppress(SourceReadError):
                old_text = decode_text(file_system.read_bytes(old_file) or b"", old_file)
            for file, line in new_lines:
                words = _extract_words(line)
                if not (words and old_words) or _is_similar(words, old_words):
                    return False
                if "\n" in old_text.strip() and _is_similar(self._citing_texts.get_text(file), old_text):
                    return False
        return bool(old_lines and new_lines)

    def _find_copied_pin(self, citation_key: CitationKey) -> Pin | None:
        """Find the pin of another page that cites the reference in a line with the same words."""
        if citation_key.lock_key not in self._used_pins:
            return None
        if citation_key.lock_key not in self._pins_by_words:
            new_hash = self._tracker.compute_new_pin_hash(citation_key)
            self._pins_by_words[citation_key.lock_key] = {
                words: pin
                for other_key, pin in self._used_pins[citation_key.lock_key].items()
                if pin.hash != new_hash
                for _, line in self._get_source_lines(other_key)
                if (words := _extract_words(line))
            }
        pins = self._pins_by_words[citation_key.lock_key]
        lines = self._get_source_lines(citation_key) if pins else ()
        return next((pin for _, line in lines if (pin := pins.get(_extract_words(line)))), None)

    def _find_committed_pin(self, citation_key: CitationKey) -> Pin | None:
        """Find a pin in a commit that also contains the source line of `citation_key`."""
        versions = self._history.find_versions(citation_key.lock_key)
        if not versions:
            return None
        new_hash = self._tracker.compute_new_pin_hash(citation_key)
        if all(pin.hash == new_hash for _, _, pin in versions):
            return None
        for file, line in self._get_source_lines(citation_key):
            if pin := self._find_same_page_pin(citation_key, file, line, versions) or self._find_other_page_pin(
                citation_key, file, line, versions
            ):
                return pin
        return None

    def _find_files_with_line(self, commit: str, line: str, *paths: str) -> set[str]:
        """Return the files at `commit` that contain `line`, among `paths` if any are given."""
        assert self._history.git is not None
        matches = self._history.git.search_lines(commit, line[:_MAX_SEARCH_LENGTH], *paths)
        return {file for file, text in matches if text.strip() == line}

    def _find_same_page_pin(
        self, citation_key: CitationKey, file: str, line: str, versions: list[tuple[str, str, Pin]]
    ) -> Pin | None:
        """Find an earlier pin of the same page, as after a merge or the restoration of a deleted page."""
        git, heads, reference = self._history.git, self._history.head_commits, citation_key.reference
        page_versions = [(commit, pin) for commit, page_id, pin in versions if page_id == citation_key.page_id]
        if git is None or not page_versions:
            return None
        commit, pin = page_versions[0]
        if citation_key.page_id not in self._stored_pins and CommitFileSystem(git, commit).get_blob_id(file) is None:
            return pin  # The file was not tracked, so its lines cannot be compared.
        search_text = line[:_MAX_SEARCH_LENGTH]
        if (citation_key.page_id, reference.repo, reference.path) in self._unused_files:
            # The reference replaces another one. An identical line that was removed earlier is not its origin.
            if not any(self._find_files_with_line(head, line, file) for head in heads):
                return None
            return self._find_pin_in_commits(
                citation_key, file, line, [*heads, *git.find_commits_changing(search_text, file, *heads)[:1]]
            )
        if committed_pin := self._find_pin_in_commits(
            citation_key, file, line, [*heads, *(commit for commit, _ in page_versions)]
        ):
            return committed_pin
        # After a rebase or a squash, only another branch or the reflog has the commit that wrote the line.
        commits = git.find_commits_changing(search_text, file, *heads, "--all", "--reflog")
        return self._find_pin_in_commits(citation_key, file, line, commits)

    def _find_pin_in_commits(self, citation_key: CitationKey, file: str, line: str, commits: list[str]) -> Pin | None:
        """Return the pin of `citation_key` at the first of `commits` that has both the pin and `line` in `file`."""
        for commit in dict.fromkeys(commits):
            pin = self._history.get_pins(commit).get(citation_key.page_id, {}).get(citation_key.lock_key)
            if pin and self._find_files_with_line(commit, line, file):
                return pin
        return None

    def _find_other_page_pin(
        self, citation_key: CitationKey, file: str, line: str, versions: list[tuple[str, str, Pin]]
    ) -> Pin | None:
        """Find an earlier pin of another page, as after a move with a build between the removal and the insertion."""
        heads, head_pins = self._history.head_commits, self._history.get_head_pins()
        removed_versions = [
            (heads[0], page_id, page_pins[citation_key.lock_key])
            for page_id, page_pins in head_pins.items()
            if citation_key.lock_key in page_pins and citation_key.lock_key not in self._stored_pins.get(page_id, ())
        ]
        has_words = bool(_extract_words(line))
        for commit, page_id, pin in (*removed_versions, *versions):
            if page_id == citation_key.page_id:
                continue
            is_removed = (commit, page_id, pin) in removed_versions
            # `pin` also removes a key, when it rewrites the reference. The page then has another key with that hash.
            is_rewritten = any(other_pin.hash == pin.hash for other_pin in self._stored_pins.get(page_id, {}).values())
            if is_removed and not (has_words or is_rewritten):
                return pin
            files = self._find_files_with_line(commit, line)
            if files and (has_words or (file in files and file.lower().endswith(".md"))):
                return self._stored_pins.get(page_id, {}).get(citation_key.lock_key, pin)
        return None
