"""Record that a person reviewed the current content of a page."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from msgspec.structs import replace

from encyclopedia.cache.reviewed_texts import store_reviewed_texts
from encyclopedia.check.page_problems import group_errors_by_page
from encyclopedia.check.status import are_sources_available
from encyclopedia.commands.pin import compute_retained_pins
from encyclopedia.commands.state_files import require_valid_lock, require_valid_reviews
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.review import Review, get_fact_hashes
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.source_date_epoch import read_source_date_epoch
from encyclopedia.write.state_files import write_lock, write_reviews

_CODES_CLEARED_BY_REVIEW = ("review-changed", "review-suspect")


def record_reviews(workspace: Workspace, names: Sequence[str], reviewer: str) -> list[str]:
    """Record a review by `reviewer` of every page in `names`, or of none if any is refused. Return the page ids."""
    reviewer = normalize_reviewer_name(reviewer)
    checked_project = workspace.load_project()
    require_valid_lock(checked_project)
    require_valid_reviews(checked_project)
    page_ids = list(dict.fromkeys(checked_project.resolve_page_id(name) for name in names))
    if blockers := find_review_blockers(checked_project, page_ids):
        lines = [
            f'"{page_id}" {reason}' if page_id else f"the project {reason}" for page_id, reason in blockers.items()
        ]
        hint = "run `encyclopedia check` to see every problem"
        raise Refusal("\n    ".join(["nothing was reviewed:", *lines]), hint)
    write_page_reviews(checked_project, page_ids, reviewer)
    return page_ids


def normalize_reviewer_name(reviewer: str) -> str:
    """Return `reviewer` with its whitespace collapsed. Raise Refusal if it is empty or not printable."""
    reviewer = " ".join(reviewer.split())
    if not reviewer or not reviewer.isprintable():
        raise Refusal("a review needs its reviewer's name", "pass --by NAME")
    return reviewer


def write_page_reviews(
    checked_project: CheckedProject, page_ids: Sequence[str], reviewer: str, *, pin_citations: bool = True
) -> None:
    """Store a review of each of `page_ids` as `checked_project` has it. `pin_citations` also stores their new pins."""
    lock, reviews = require_valid_lock(checked_project), require_valid_reviews(checked_project)
    commits = _collect_head_commits(checked_project)
    today = datetime.fromtimestamp(read_source_date_epoch(), UTC).date() if read_source_date_epoch() else date.today()
    reviews_by_page, reviewed_texts = dict(reviews.review), []
    for page_id in page_ids:
        facts = checked_project.check_result.get_review_facts(page_id)
        reviewed_texts += [
            f"{fact.content_hash} {fact.text}" for fact in (*facts.fields.values(), *facts.records.values())
        ]
        review = Review(
            reviewer,
            today.isoformat(),
            commits,
            get_fact_hashes(facts.fields),
            get_fact_hashes(facts.records),
            facts.citation_texts,
        )
        if page_id not in reviews_by_page or replace(reviews_by_page[page_id], commits=commits) != review:
            reviews_by_page[page_id] = review
    root, cache = checked_project.root, checked_project.cache
    if pin_citations:
        # A review covers the cited text, so its citations need pins to track that text from now on.
        retained_pins = compute_retained_pins(checked_project, lock)
        pins = {page_id: retained_pins[page_id] for page_id in page_ids if page_id in retained_pins}
        write_lock(root, lock, replace(lock, pins=lock.pins | pins), cache)
    write_reviews(root, reviews, replace(reviews, review=reviews_by_page), cache)
    store_reviewed_texts(root, reviewed_texts)


def find_review_blockers(
    checked_project: CheckedProject, page_ids: Sequence[str], ignored_codes: Sequence[str] = ()
) -> dict[str, str]:
    """Return, as a predicate, why each of `page_ids` cannot be reviewed. Errors outside any page are under "".

    A lapsed review blocks nothing, even if `[checks]` makes it an error, and neither do `ignored_codes`.
    """
    sources, blockers = checked_project.read_result, {}
    ignored_codes = (*ignored_codes, *_CODES_CLEARED_BY_REVIEW)
    problems = [problem for problem in checked_project.problems if problem.code not in ignored_codes]
    errors_by_page = group_errors_by_page(sources, problems)
    for page_id in (*page_ids, ""):
        if errors := errors_by_page.get(page_id):
            first, *others = checked_project.convert_problems(errors)
            suffix = f" (and {len(others):,} more)" * bool(others)
            blockers[page_id] = f"has errors: {first.file}:{first.line}: {first.message}{suffix}"
    for page_id, page in zip(page_ids, checked_project.check_result.pages.get_values(page_ids), strict=True):
        occurrences = sources.resolved_pages[page_id].citation_occurrences
        if not are_sources_available(page, occurrences, sources.citation_resolutions, sources.resolved_pages.get):
            reasons = checked_project.check_result.statuses[page_id].reasons
            causes = {cause: None for reason in reasons if reason.state == "unavailable" for cause in reason.causes}
            blockers.setdefault(page_id, " ".join(["has records that are not available.", *causes]))
    return blockers


def _collect_head_commits(checked_project: CheckedProject) -> dict[str, str]:
    commits = checked_project.read_result.head_commits.copy()
    if PROJECT_REPO not in commits and (git := GitClient.discover_repository(checked_project.root)):
        commits |= {PROJECT_REPO: head} if (head := git.resolve_commit("HEAD")) else {}
        git.close()
    return commits
