"""Preconditions for commands that rewrite the lock, the reviews or the baseline."""

from encyclopedia.diagnostics import Refusal
from encyclopedia.model.baseline import BASELINE_FILE
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.citation import Lock
from encyclopedia.model.review import Reviews


def require_valid_lock(checked_project: CheckedProject) -> Lock:
    """Return the lock. Raise Refusal if it or any entries file could not be read."""
    if checked_project.read_result.lock is None or not checked_project.read_result.is_complete:
        raise _create_refusal(checked_project)
    return checked_project.read_result.lock


def require_valid_reviews(checked_project: CheckedProject) -> Reviews:
    """Return the reviews. Raise Refusal if they could not be read."""
    if checked_project.read_result.reviews is None:
        raise _create_refusal(checked_project)
    return checked_project.read_result.reviews


def require_valid_baseline(checked_project: CheckedProject) -> None:
    """Raise Refusal if the baseline or any entries file could not be read."""
    if checked_project.baseline is None:
        (diagnostic,) = checked_project.convert_problems(
            problem for problem in checked_project.problems if problem.location.file == BASELINE_FILE
        )
        raise Refusal(f"{diagnostic.file}:{diagnostic.line}: {diagnostic.message}", diagnostic.hint)
    if not checked_project.read_result.is_complete:
        raise _create_refusal(checked_project)


def _create_refusal(checked_project: CheckedProject) -> Refusal:
    state_file_problem = next(
        (problem for problem in checked_project.problems if problem.code == "bad-stored-file"), None
    )
    if state_file_problem:
        return Refusal(state_file_problem.message, state_file_problem.hint)
    return Refusal("a TOML file of the project cannot be parsed", "run `encyclopedia check`")
