"""The content that the lock file should have after a build."""

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.citation import Lock, PinsByPage
from encyclopedia.model.project import FORMAT_VERSION
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.read.citations.pin_retention import find_unused_pins, select_retained_pins
from encyclopedia.read.stage import reopen_repositories


def compute_updated_lock(sources: ReadResult, cache: FunctionCache) -> Lock:
    """Return the lock of `sources` with pins for new citations, and without pins that no citation can need again."""
    pins: PinsByPage = {}
    for citation_key, resolution in sources.citation_resolutions.items():
        if resolution.pin:
            pins.setdefault(citation_key.page_id, {})[citation_key.lock_key] = resolution.pin
    stored_lock = sources.lock or Lock(FORMAT_VERSION)
    lean_files: set[str] = set()
    for page_id, result in sources.summaries.items():
        lean_files.update(result.summary.lean_files)
        # The citations in unavailable records are unknown, so the page keeps all its pins.
        if not result.summary.is_available and page_id in stored_lock.pins:
            pins[page_id] = stored_lock.pins[page_id] | pins.get(page_id, {})
    if unused_pins := find_unused_pins(stored_lock.pins, pins):
        with reopen_repositories(sources) as repos:
            for citation_key, pin in select_retained_pins(unused_pins, sources, repos, cache).items():
                pins.setdefault(citation_key.page_id, {})[citation_key.lock_key] = pin
    unavailable_repos = {name for name, state in sources.provenance.items() if state.git_state == "not available"}
    unavailable_repos |= sources.project.external_repos
    verifications = {
        file: verification
        for file, verification in stored_lock.verified.items()
        if file in lean_files or file.split("/")[0] in unavailable_repos
    }
    return Lock(stored_lock.version, pins, verifications)
