"""The Python interface: the `build`, `check` and `status` commands, without their printing."""

from encyclopedia.cache.process_pool import can_fork
from encyclopedia.commands.workspace import StrPath, Workspace
from encyclopedia.diagnostics import Diagnostic, Refusal
from encyclopedia.generate import Built
from encyclopedia.model.baseline import Diagnostics
from encyclopedia.model.review import Status, sort_by_severity
lazy from encyclopedia.commands.arithmetic_audit import audit_arithmetic

__all__ = ["Built", "Diagnostic", "Diagnostics", "Refusal", "Status", "build", "check", "status"]


def build(
    project: StrPath = ".",
    *,
    out: StrPath | None = None,
    strict: bool = False,
    sources: StrPath | None = None,
    jobs: int = 0,
) -> Built:
    """Check `project` and, if it has no errors, write its site to `out`. Raise `Refusal` if `out` is unusable."""
    return _open_workspace(project, sources, jobs).build_site(out, strict=strict)


def check(
    project: StrPath = ".",
    *,
    arithmetic: bool = False,
    baseline: bool = True,
    sources: StrPath | None = None,
    jobs: int = 0,
) -> Diagnostics:
    """Return the diagnostics of `project`, sorted by file and line.

    If `arithmetic`, also audit articles and books. If `baseline`, omit and count the warnings in the baseline file.
    """
    workspace = _open_workspace(project, sources, jobs)
    with workspace.acquire_lock():
        checked_project = workspace.load_project()
        audit_problems = audit_arithmetic(checked_project).problems if arithmetic else None
        return checked_project.get_diagnostics(audit_problems, use_baseline=baseline)


def status(project: StrPath = ".", *, sources: StrPath | None = None, jobs: int = 0) -> list[Status]:
    """Return the status of each entry and article of `project`, most severe first."""
    workspace = _open_workspace(project, sources, jobs)
    with workspace.acquire_lock():
        return sort_by_severity(workspace.load_project().check_result.statuses.get_all_values())


def _open_workspace(project: StrPath, sources: StrPath | None, jobs: int) -> Workspace:
    # A spawned process imports the caller's script again, which is safe only if the caller expects it.
    return Workspace(project, sources, jobs or (0 if can_fork() else 1))
