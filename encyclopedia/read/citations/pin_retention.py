"""Select the unused pins that stay in the lock, because their citations may be used again."""

from collections.abc import Container, Mapping
from contextlib import closing

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.citation import CitationKey, Pin, PinsByPage, parse_pin_key
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.read.citations.citing_texts import CitingTexts
from encyclopedia.read.citations.tracking import CitationTracker
from encyclopedia.read.git.repository import RepositoryRegistry
lazy from encyclopedia.read.citations.lock_history import LockHistory


def find_unused_pins(stored_pins: PinsByPage, used_keys: Mapping[str, Container[str]]) -> dict[CitationKey, Pin]:
    """Return the `stored_pins` whose lock keys are not in `used_keys` for their page."""
    return {
        citation_key: pin
        for page_id, page_pins in stored_pins.items()
        for lock_key, pin in page_pins.items()
        if lock_key not in used_keys.get(page_id, ()) and (citation_key := parse_pin_key(page_id, lock_key))
    }


def select_retained_pins(
    unused_pins: Mapping[CitationKey, Pin],
    read_result: ReadResult,
    repositories: RepositoryRegistry,
    cache: FunctionCache,
) -> dict[CitationKey, Pin]:
    """Return the `unused_pins` that stay in the lock under their current pages.

    A suspended citation retains its pin for as long as it is written. A removed citation retains its pin only if the
    cited lines differ from it and git has no copy of the pin, and only until a build pins a new citation.
    """
    citing_texts = CitingTexts(
        repositories.root, read_result.project, read_result.toml_texts, read_result.entry_offsets
    )
    stored_pins = read_result.lock.pins if read_result.lock else {}
    added_keys = {
        key.lock_key
        for key, resolution in read_result.citation_resolutions.items()
        if resolution.pin and key.lock_key not in stored_pins.get(key.page_id, ())
    }
    has_new_pins = not added_keys <= {citation_key.lock_key for citation_key in unused_pins}
    entry_ids = {
        source.article.address: source.entry.id for source in read_result.project.entry_sources if source.article
    }
    used_hashes = [
        (key, resolution.pin.hash) for key, resolution in read_result.citation_resolutions.items() if resolution.pin
    ]
    inherited_hashes, rewritten_hashes = (
        {(key.lock_key, pin_hash) for key, pin_hash in used_hashes},
        {(key.page_id, pin_hash) for key, pin_hash in used_hashes},
    )
    tracker = CitationTracker(repositories, cache)
    with closing(LockHistory(repositories.root, cache)) as history:

        def is_only_copy(citation_key: CitationKey, pin: Pin) -> bool:
            if (
                has_new_pins
                or (citation_key.lock_key, pin.hash) in inherited_hashes
                or (citation_key.page_id, pin.hash) in rewritten_hashes
            ):
                return False
            if citation_key.lock_key in added_keys or tracker.compute_new_pin_hash(citation_key) in ("", pin.hash):
                return False
            return history.get_head_pins().get(citation_key.page_id, {}).get(citation_key.lock_key) != pin

        def is_unpublished(citation_key: CitationKey) -> bool:
            return citing_texts.is_suspended(citation_key) or citing_texts.has_private_reference(citation_key.reference)

        def is_retained(citation_key: CitationKey, pin: Pin) -> bool:
            spellings = [citation_key]
            if citation_key.reference.repo not in repositories.by_name:
                # The repository may have been renamed, in unpublished text too.
                spellings += map(citation_key.replace_repository, repositories.by_name)
            entry_id = entry_ids.get(citation_key.page_id, citation_key.page_id)
            if entry_id != citation_key.page_id and any(
                replace(key, page_id=entry_id) in read_result.citation_resolutions for key in spellings
            ):
                return False  # The entry that shows this article has inherited the pin.
            if is_unpublished(citation_key):
                return True
            for renamed_key in spellings[1:]:
                if resolution := read_result.citation_resolutions.get(renamed_key):
                    # An unavailable repository cannot be compared with the former one yet.
                    return resolution.pin is None and resolution.state == "unavailable"
            return any(map(is_unpublished, spellings[1:])) or is_only_copy(citation_key, pin)

        return {citation_key: pin for citation_key, pin in unused_pins.items() if is_retained(citation_key, pin)}
