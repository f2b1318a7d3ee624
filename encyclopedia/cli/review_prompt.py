"""The prompts and output of `review --interactive`."""

import sys
from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from encyclopedia.cli.diff_report import print_change
from encyclopedia.cli.status_report import print_page_ids
from encyclopedia.cli.terminal import clear_progress, print_line, report_error
from encyclopedia.commands.interactive_review import DRIFT_STATES, ReviewSession, ReviewStep
from encyclopedia.commands.text_changes import TextChange
from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.review import Status

_KEYS_BY_WORD = {"yes": "y", "a": "y", "accept": "y", "no": "n", "s": "n", "skip": "n", "quit": "q"}
_MAX_CITING_LINES = 3
_MAX_CITING_LINE_LENGTH = 300


def run_review_session(session: ReviewSession) -> int:
    """Prompt for each step of `session` until it ends or the user quits, and return the exit status."""
    prompter = _ReviewPrompter(session)
    try:
        is_finished = prompter.run_steps() and prompter.offer_moved_citations()
    except KeyboardInterrupt:
        print_line("")
        prompter.print_summary()
        raise
    for page_id, reason in session.blockers.items():
        print_line(f'"{page_id}" cannot be reviewed, because it {reason}', "warning")
    prompter.print_summary()
    if is_finished:
        _print_remaining_states(session.load_statuses())
    return int(prompter.has_failed)


class _ReviewPrompter:
    def __init__(self, session: ReviewSession) -> None:
        self._session, self.has_failed = session, False
        self._reviewed_count = self._citation_count = self._skipped_count = 0
        self._current_step: ReviewStep | None = None
        self._step_number = 0

    def run_steps(self) -> bool:
        """Prompt for each queued step. Return False if the user quit."""
        self._show_next_step()
        while step := self._current_step:
            while (key := _read_choice(_list_choices(step))) == "d":
                _print_step(step, [*step.accepted_changes, *step.new_changes])
            if key == "q":
                return False
            self._current_step = None
            if key == "n":
                self._skipped_count += len(step.pages)
            else:
                self._save_answer(step, key)
            if self._current_step is None:
                self._show_next_step()
        return True

    def _show_next_step(self) -> None:
        step = self._current_step = self._session.take_step()
        if step:
            self._step_number += 1
            first, remaining_count = step.pages[0].status, len(self._session.pending_pages)
            subject = f"{len(step.pages):,} pages" if step.pages[1:] else f"{first.id}  ({first.title})"
            print_line(f"\nStep {self._step_number}: {subject}, with {remaining_count:,} more to follow", "warning")
            _print_step(step, step.new_changes)

    def _save_answer(self, step: ReviewStep, key: str) -> None:
        """Write the answer `key` for `step`. An interrupted write is repeated, so that the answer is not lost."""
        number = self._step_number
        try:
            if key != "k":
                self._session.mark_changes_accepted(step)
                # Writing reads the whole project again, which takes seconds. The user can read the next diff meanwhile.
                if key == "c" or not step.list_deferred_pages():
                    self._show_next_step()
            self._apply_choice(step, key, number)
        except KeyboardInterrupt:
            print_line(f"\nSaving step {number}. Press Ctrl-C again to discard it.")
            self._apply_choice(step, key, number)
            raise

    def offer_moved_citations(self) -> bool:
        """Offer to rewrite the references that `pin` can rewrite. Return False if the user quit."""
        moved_count = sum(
            reason.state == "moved" and reason.remedy == "run `encyclopedia pin`"
            for status in self._session.load_statuses()
            for reason in status.reasons
        )
        if not moved_count:
            return True
        print_line(f"\nThe text of {format_count(moved_count, 'citation')} moved without changing.", "bold")
        key = _read_choice({"y": "rewrite the references", "n": "skip", "q": "quit"})
        if key == "y":
            self._citation_count += len(self._session.repair_moved_citations().applied_messages)
        return key != "q"

    def print_summary(self) -> None:
        remaining_count = len(self._session.pending_pages) + (
            len(self._current_step.pages) if self._current_step else 0
        )
        parts = [
            f"Recorded {format_count(self._reviewed_count, 'review')}",
            f"updated {format_count(self._citation_count, 'citation')}",
            *[f"skipped {format_count(self._skipped_count, 'page')}"] * bool(self._skipped_count),
            *[f"left {format_count(remaining_count, 'page')} for the next run"] * bool(remaining_count),
        ]
        next_step = " Commit the changes to keep them." * bool(self._reviewed_count or self._citation_count)
        print_line(f"\n{', '.join(parts)}.{next_step}", "good")

    def _apply_choice(self, step: ReviewStep, key: str, number: int) -> None:
        sys.stdout.flush()
        try:
            result = (
                self._session.retain_deleted_text(step)
                if key == "k"
                else self._session.accept_step(step, record_review=key == "y")
            )
        except Refusal as refusal:
            # The step is offered again, so that it can be retried once the cause is corrected.
            self._session.return_pages(step.pages)
            report_error(f"step {number} was not saved: {refusal.message}", refusal.hint)
            self.has_failed = True
            return
        self.has_failed = False
        review_count, citation_count = len(result.reviewed_ids), len(result.pin_result.applied_messages)
        self._reviewed_count += review_count
        self._citation_count += citation_count
        if review_count or citation_count:
            counts = f"{format_count(review_count, 'review')} and {format_count(citation_count, 'citation')}"
            print_line(f"(Saved step {number}: {counts}.)", "good")
        for page_id in result.outdated_ids:
            print_line(f'"{page_id}" changed after it was shown, so nothing was recorded for it.', "warning")


def _print_step(step: ReviewStep, changes: Sequence[TextChange]) -> None:
    """Print `step` with the diffs of `changes`. Its other changes are only named."""
    if step.pages[1:]:
        print_page_ids([page.status.id for page in step.pages], "  ")
    for name, text in step.texts:
        print_line(f"\n{name}, not yet reviewed:", "bold")
        print_line("\n".join(f"  {line}" for line in (text or "(no text)").split("\n")))
    for change in changes:
        print_change(change, change.name, max_line_count=None)
        _print_citing_lines(step, change.name)
    print_line("")
    if names := [change.name for change in step.accepted_changes if change not in changes]:
        print_line(f"Also affected by diffs that you accepted earlier: {', '.join(names)}.")
    if blocked_ids := [page.status.id for page in step.pages if page.blocker]:
        print_line(f"Only the citations can be accepted for {', '.join(blocked_ids)}.", "warning")
    gone_reasons = (reason for page in step.pages for reason in page.status.reasons if reason.state == "gone")
    for reason in dict.fromkeys(gone_reasons):
        print_line(f"{reason.message} To clear it, {reason.remedy}.", "warning")


def _print_citing_lines(step: ReviewStep, reference: str) -> None:
    """Print the first few source lines in which the pages of `step` cite `reference`."""
    lines = {
        f"{item.file}:{item.line}: {shorten(item.source, _MAX_CITING_LINE_LENGTH, placeholder=' …')}": None
        for page in step.pages
        for item in page.citing_lines.get(reference, ())
    }
    for line in list(lines)[:_MAX_CITING_LINES]:
        print_line(f"  cited at {line}", "faint")
    if len(lines) > _MAX_CITING_LINES:
        print_line(f"  and at {format_count(len(lines) - _MAX_CITING_LINES, 'more line')}", "faint")


def _list_choices(step: ReviewStep) -> dict[str, str]:
    """Return the description of each key that `step` offers."""
    has_citations = any(page.changes and page.snapshot.citation_hashes for page in step.pages)
    choices = {}
    if not all(page.blocker for page in step.pages):
        choices["y"] = "accept and record the review" if has_citations else "record the review"
    if has_citations:
        choices["c" if choices else "y"] = "accept the citations only"
    if any(page.has_retainable_citations for page in step.pages):
        choices["k"] = "keep citing the deleted text at its commit"
    return choices | {"n": "skip", "d": "show every diff", "q": "quit"}


def _read_choice(choices: dict[str, str]) -> str:
    """Prompt until the user enters a key of `choices`, and return it. The end of input is "q"."""
    print_line("  ".join(f"[{key}] {description}" for key, description in choices.items()), "faint")
    while True:
        clear_progress()
        print(f"Choice [{'/'.join(choices)}]: ", end="", flush=True)
        try:
            line = sys.stdin.readline() if sys.stdin else ""
        except UnicodeDecodeError:
            continue
        if not line.endswith("\n") or not sys.stdin.isatty():
            print()
        answer = line.strip().lower()
        key = _KEYS_BY_WORD.get(answer, answer) if line else "q"
        if key in choices:
            return key


def _print_remaining_states(statuses: list[Status]) -> None:
    counts = Counter(state for status in statuses for state in {reason.state for reason in status.reasons})
    if remaining := [f"{counts[state]:,} {state}" for state in DRIFT_STATES if counts[state]]:
        print_line(f"Pages that still need attention: {', '.join(remaining)}. See `encyclopedia status`.", "warning")
    else:
        print_line("No citation has drifted, and no review has lapsed.")
    if unreviewed_count := sum(status.review in ("unreviewed", "dated") for status in statuses):
        print_line(f"No review is recorded for {format_count(unreviewed_count, 'page')}: pass --all or an ID.", "faint")
