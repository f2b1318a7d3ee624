"""Build the views of citations and record origins, and report the problems of each citation."""

from collections.abc import Iterator
lazy import shlex
lazy from urllib.parse import quote as quote_url

from msgspec.structs import replace

from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.diagnostics import Problem
from encyclopedia.model.citation import (
    CitationKey,
    CitationOccurrence,
    CitationResolution,
    Reference,
    describe_failures,
    parse_ranges,
)
from encyclopedia.model.markup import CitationView
from encyclopedia.model.project import PROJECT_REPO

MAX_QUOTE_LENGTH = 4000


class CitationViewBuilder:
    """Builds the `CitationView` of a location in a repository."""

    def __init__(self, lookups: ProjectLookups) -> None:
        self._get_file_provenance, self._resolutions = lookups.get_file_provenance, lookups.citation_resolutions
        self._find_section_anchor = lookups.find_section_anchor
        # A book with an online edition is private, so its chapters are linked there.
        self._online_books_by_file = {
            (book.repo, path): book
            for book in lookups.shared_inputs.books
            if book.is_source_private
            for path in (book.glossary_path, *(chapter.path for chapter in book.chapters))
        }
        self._origin_views: dict[Reference, CitationView] = {}

    def build_url(self, reference: Reference, commit: str = "") -> str:
        """Return the permalink of `reference`, or the URL of its section in the online edition."""
        book = self._online_books_by_file.get((reference.repo, reference.path))
        if book and (url := book.build_online_url(reference.path)):
            has_line = reference.ranges and not commit and "#" not in url
            anchor = (
                self._find_section_anchor(reference.repo, reference.path, reference.ranges[0][0]) if has_line else ""
            )
            return "" if commit else f"{url}#{quote_url(anchor, safe=':')}" if anchor else url
        return self._get_file_provenance(reference.repo, reference.path).build_permalink(
            reference.path, reference.ranges, commit
        )

    def build_origin_view(self, reference: Reference) -> CitationView:
        """Return the view of `reference`, the location from which a record was read."""
        # Call this even if the view is cached, so that the dependency is recorded for each page. The URL of an
        # online chapter needs another lookup, so its view is not reused.
        provenance = self._get_file_provenance(reference.repo, reference.path)
        view = self._origin_views.get(reference)
        if view is None or (reference.repo, reference.path) in self._online_books_by_file:
            label = str(reference).removeprefix(f"{PROJECT_REPO}/")
            remark = provenance.get_no_commit_reason(reference.path)
            view = CitationView(label, self.build_url(reference), "ok", remark)
            view = self._origin_views[reference] = self._add_no_link_reason(view, reference)
        return view

    def build_citation_view(self, citation_key: CitationKey) -> CitationView | None:
        """Return the view of the citation with `citation_key`, or None if there is no such citation."""
        resolution = self._resolutions.get(citation_key)
        if resolution is None:
            return None
        reference = resolution.current_reference if resolution.path else resolution.reference
        return self._add_no_link_reason(self._build_resolution_view(resolution), reference)

    def _add_no_link_reason(self, view: CitationView, reference: Reference) -> CitationView:
        """Return `view`, which shows `reference`, with the reason why it has no URL if it has none."""
        if view.url:
            return view
        if view.state in ("unavailable", "broken"):
            return replace(view, no_link_reason="not_found" if view.state == "broken" else "not_available")
        provenance = self._get_file_provenance(reference.repo, reference.path)
        book = self._online_books_by_file.get((reference.repo, reference.path))
        if book and book.build_online_url(reference.path):
            reason = "private"
        elif provenance.git_state != "git":
            reason = provenance.git_state.replace(" ", "_")
        else:
            reason = "uncommitted" if provenance.url else "no_url"
        return replace(view, no_link_reason=reason)

    def _build_resolution_view(self, resolution: CitationResolution) -> CitationView:
        """Return the view of `resolution`. Changed or deleted text is linked at its pinned commit, and never quoted."""
        reference, pin = resolution.reference, resolution.pin
        if resolution.state == "external":
            return CitationView(str(reference), self.build_url(reference, reference.commit), "external", "not checked")
        if resolution.state in ("unavailable", "broken"):
            remark = "not available" if resolution.state == "unavailable" else "not found"
            return CitationView(str(reference), "", resolution.state, remark)
        if resolution.state in ("changed", "gone"):
            assert pin is not None
            url = self.build_url(_get_pinned_reference(resolution), pin.commit) if pin.commit else ""
            remark = f"{'changed' if resolution.state == 'changed' else 'deleted'} since it was cited"
            if resolution.state == "gone" and resolution.uncertainty_reason:
                remark = "no longer where it was cited, and perhaps deleted"
            return CitationView(str(reference), url, resolution.state, remark)
        quote = (
            resolution.public_text
            if resolution.ranges and self._get_file_provenance(reference.repo, resolution.path).allows_quotes
            else ""
        )
        quote = quote if len(quote) <= MAX_QUOTE_LENGTH else quote[:MAX_QUOTE_LENGTH] + "…"
        # A citation of a whole ledger does not depend on any single row.
        failure = (
            describe_failures(resolution.failures) if resolution.ranges or resolution.path.endswith(".lean") else ""
        )
        if reference.commit:
            return CitationView(
                str(reference),
                self.build_url(resolution.current_reference, resolution.commit),
                "ok",
                "",
                quote,
                failure,
            )
        current_view = self.build_origin_view(resolution.current_reference)
        remark = "moved, but it is not certain where" if resolution.uncertainty_reason else current_view.remark
        return CitationView(current_view.label, current_view.url, resolution.state, remark, quote, failure)


def _get_pinned_reference(resolution: CitationResolution) -> Reference:
    """Return the location of the cited text at its pin's commit.

    This differs from the reference in the source if the text moved before it was first committed.
    """
    assert resolution.pin is not None
    return Reference(
        resolution.reference.repo, resolution.pin.path or resolution.reference.path, parse_ranges(resolution.pin.lines)
    )


def find_citation_problems(occurrence: CitationOccurrence, resolution: CitationResolution) -> Iterator[Problem]:
    """Yield the problems of `resolution`, located at `occurrence`."""
    reference, page_id, location = resolution.reference, occurrence.citation_key.page_id, occurrence.location
    if resolution.error:
        yield resolution.error.replace_location(location)
    elif resolution.state == "moved" and not occurrence.citation_key.as_of_commit:
        yield Problem(
            "citation-moved",
            f"{reference} is now at {resolution.current_reference}",
            location,
            suggest_remedy(occurrence, resolution),
        )
    elif resolution.state == "changed":
        command = f"encyclopedia status {quote_shell_argument(page_id)}"
        hint = f"see the diff with `{command}`; if it still holds, {suggest_remedy(occurrence, resolution)}"
        yield Problem("citation-changed", f"the text of {reference} changed after it was cited", location, hint)
    elif resolution.state == "gone":
        outcome = "was not found, and may have been deleted" if resolution.uncertainty_reason else "was deleted"
        yield Problem(
            "citation-gone", f"the text of {reference} {outcome}", location, suggest_remedy(occurrence, resolution)
        )
    if resolution.uncertainty_reason:
        yield Problem("no-history", resolution.uncertainty_reason, location, resolution.fetch_hint)


def suggest_remedy(occurrence: CitationOccurrence, resolution: CitationResolution) -> str:
    """Return the action that makes the citation's state "ok" again."""
    if resolution.state in ("unavailable", "broken"):
        return "run `encyclopedia check`" if resolution.error else "clone the repository"
    if resolution.state == "gone":
        commit = resolution.pin.commit[:12] if resolution.pin else ""
        return "cite other lines" + (
            f", or keep these with {_get_pinned_reference(resolution)}@{commit}" if commit else ""
        )
    if resolution.state == "changed" or resolution.uncertainty_reason:
        return f"run `encyclopedia pin --accept {quote_shell_argument(occurrence.citation_key.page_id)}`"
    return "run `encyclopedia pin`" if occurrence.is_editable else f"edit the reference in {occurrence.location.file}"


def quote_shell_argument(name: str) -> str:
    """Return `name`, an id or address, quoted for a shell if necessary."""
    return name if all(char.isalnum() or char in "-_./+" for char in name) else shlex.quote(name)
