"""Record the current warnings in the baseline file."""

from msgspec import Struct

from encyclopedia.commands.state_files import require_valid_baseline
from encyclopedia.commands.workspace import Workspace
from encyclopedia.model.baseline import NEVER_BASELINED_CODES
from encyclopedia.write.state_files import write_baseline
lazy from encyclopedia.commands.arithmetic_audit import audit_arithmetic


class BaselineResult(Struct, frozen=True):
    """Counts of warnings in the updated baseline, and of the diagnostics that cannot be baselined."""

    total_count: int
    added_count: int
    removed_count: int
    drift_count: int
    error_count: int


def update_baseline(workspace: Workspace, *, add_new: bool = True, arithmetic: bool = False) -> BaselineResult:
    """Remove fixed warnings from the baseline and, if `add_new`, add new ones. `arithmetic` includes the audit."""
    checked_project = workspace.load_project()
    require_valid_baseline(checked_project)
    audit_problems = audit_arithmetic(checked_project).problems if arithmetic else None
    comparison = checked_project.compare_with_baseline(audit_problems)
    rows = comparison.compute_updated_rows(add_new=add_new)
    if rows != {key: sorted(fingerprints) for key, fingerprints in comparison.stored.items()} or (add_new and not rows):
        write_baseline(checked_project.root, rows)
    return BaselineResult(
        sum(map(len, rows.values())),
        comparison.new_count if add_new else 0,
        sum(map(comparison.count_fixed_occurrences, comparison.stored)),
        sum(item.severity == "warning" and item.code in NEVER_BASELINED_CODES for item in comparison.diagnostics),
        sum(item.severity == "error" for item in comparison.diagnostics),
    )
