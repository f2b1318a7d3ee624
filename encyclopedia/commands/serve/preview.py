"""Build the site in a temporary directory, serve it, and rebuild it on every change."""

import gc
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from encyclopedia import generate
from encyclopedia.commands.serve.note_preview import NotePreviewRenderer
from encyclopedia.commands.serve.page_preview import PagePreviewRenderer
from encyclopedia.commands.serve.request_handler import create_server
from encyclopedia.commands.serve.server import PreviewServer
from encyclopedia.commands.serve.warm_up import warm_up_parsers
from encyclopedia.commands.serve.watcher import WatchSet, compute_watch_set, watch_changes
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Diagnostic, Refusal
from encyclopedia.diagnostics.formats import format_count, format_diagnostic_text
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import ENTRIES_FILE, MANIFEST_FILE
from encyclopedia.views.site_plan import SitePlan
from encyclopedia.write.manifest import open_output_manifest
from encyclopedia.write.site import parse_manifest
from encyclopedia.write.temporary_directory import create_temporary_directory

_MAX_PANEL_DIAGNOSTICS = 50
# How long to wait for entries.toml to reappear: some editors rename the old file before writing the new one.
_SAVE_TIMEOUT_SECONDS = 0.3


class RebuildResult(Struct, frozen=True):
    """The outcome of one build: `build_result`, or else the `error` that stopped it."""

    build_result: generate.Built | None
    error: Refusal | None
    duration_seconds: float


class PreviewSession:
    """Serves the last successful build of a project, and rebuilds it when files change."""

    def __init__(self, workspace: Workspace, server: PreviewServer) -> None:
        self.workspace, self.server = workspace, server
        self._watch_set = WatchSet(workspace, (workspace.root,))
        # False after an interrupted build, which may have changed files without updating `server.paths`.
        self._is_server_in_sync = True
        # None unless the last build succeeded.
        self._note_renderer: NotePreviewRenderer | None = None
        # None until a build has succeeded.
        self._page_renderer: PagePreviewRenderer | None = None

    def iterate_builds(self) -> Generator[RebuildResult]:
        """Yield the result of the initial build, then that of a rebuild after each change, indefinitely."""
        # Workers can be forked only while there is one thread.
        initial_build = self._rebuild_site()
        threading.Thread(target=self.server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield initial_build
            for changed_files in watch_changes(lambda: self._watch_set, self._run_idle_tasks):
                is_note_previewed = self._preview_saved_note(changed_files)
                yield self._rebuild_site(previews_open_pages=not is_note_previewed)
        finally:
            self.server.shutdown()

    def _run_idle_tasks(self) -> None:
        # Garbage collection is disabled during builds, so it runs here.
        gc.collect()
        if self._note_renderer:
            self._note_renderer.warm_cache()
        if checked_project := self._watch_set.checked_project:
            warm_up_parsers(checked_project.read_result.project.macros)

    def _preview_saved_note(self, changed_files: list[Path]) -> bool:
        """Serve a provisional page for a saved note, and return whether there is one.

        Errors are ignored, since the build that follows reports them.
        """
        if self._note_renderer and len(changed_files) == 1 and self.server.subscribed_paths:
            with suppress(Exception):
                if page := self._note_renderer.render_note_page(changed_files[0]):
                    self.server.serve_provisional_pages(dict([page]))
                    return True
        return False

    def _preview_open_pages(self, checked_project: CheckedProject) -> None:
        """Serve provisional versions of the open pages. Errors are ignored, as for a note."""
        if self._page_renderer:
            with suppress(Exception):
                if pages := self._page_renderer.render_pages(checked_project, self.server.subscribed_paths.copy()):
                    self.server.serve_provisional_pages(pages)

    def _rebuild_site(self, *, previews_open_pages: bool = False) -> RebuildResult:
        start_time, self._note_renderer = time.monotonic(), None
        try:
            with self.workspace.acquire_lock():
                build_result = self._write_site(previews_open_pages)
                seconds = time.monotonic() - start_time
                self.workspace.cache.save_changes(prune=build_result.ok)
            return RebuildResult(build_result, None, seconds)
        except Refusal as refusal:
            failure = refusal
        except Exception as error:
            # Keep serving after any exception, since the next save may fix it.
            failure = Refusal(str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}")
        text = "\n  = ".join(filter(None, (f"error: {failure.message}", failure.hint)))
        self.server.broadcast_build_report(failed=True, summary="The site was not rebuilt", text=text)
        return RebuildResult(None, failure, time.monotonic() - start_time)

    def _write_site(self, previews_open_pages: bool) -> generate.Built:
        workspace, server = self.workspace, self.server
        deadline = time.monotonic() + _SAVE_TIMEOUT_SECONDS
        while not (workspace.root / ENTRIES_FILE).is_file() and time.monotonic() < deadline:
            time.sleep(0.005)
        checked_project = workspace.load_project()
        if ENTRIES_FILE not in checked_project.read_result.toml_texts and checked_project.read_result.is_complete:
            # Without the settings, private notes would be served.
            raise Refusal(f"{ENTRIES_FILE} is missing", "restore it")
        if previews_open_pages:
            self._preview_open_pages(checked_project)

        def create_page_renderer(plan: SitePlan) -> None:
            self._page_renderer = PagePreviewRenderer(checked_project, plan)

        try:
            with server.build_lock, open_output_manifest(server.directory, workspace.cache) as manifest:
                was_in_sync, self._is_server_in_sync = self._is_server_in_sync, False
                build_result = generate.build_site(
                    checked_project, manifest, update_lock=False, on_written=create_page_renderer
                )
                self._is_server_in_sync = was_in_sync or build_result.ok
                if build_result.ok:
                    server.site_url = checked_project.read_result.project.site.url
                    server.update_paths(build_result.written, build_result.deleted)
                    self._note_renderer = NotePreviewRenderer(checked_project)
                if build_result.ok and not was_in_sync:
                    manifest_paths = parse_manifest((server.directory / MANIFEST_FILE).read_bytes())
                    server.update_paths(manifest_paths, list(server.paths.difference(manifest_paths)))
                summary, text = _format_diagnostics_panel(build_result.diagnostics, build_result.ok)
                server.broadcast_build_report(failed=not build_result.ok, summary=summary, text=text)
        finally:
            self._watch_set = compute_watch_set(workspace, checked_project, self._watch_set)
        return build_result


@contextmanager
def open_preview(workspace: Workspace, port: int | None) -> Iterator[PreviewSession]:
    """Yield a session whose server is bound to `port`. Nothing is built until `iterate_builds` is called."""
    with (
        create_temporary_directory({}) as temporary_directory,
        create_server(temporary_directory / "site", port) as server,
    ):
        yield PreviewSession(workspace, server)


def _format_diagnostics_panel(diagnostics: tuple[Diagnostic, ...], is_successful: bool) -> tuple[str, str]:
    """Return the summary and text of the browser's panel: the warnings if `is_successful`, otherwise the errors."""
    severity = "warning" if is_successful else "error"
    selected = [diagnostic for diagnostic in diagnostics if diagnostic.severity == severity]
    overflow = [f"and {len(selected) - _MAX_PANEL_DIAGNOSTICS:,} more: run `encyclopedia check`"] * (
        len(selected) > _MAX_PANEL_DIAGNOSTICS
    )
    summary = format_count(len(selected), severity) + ("" if is_successful else ": the site was not rebuilt")
    return summary, "\n\n".join([*map(format_diagnostic_text, selected[:_MAX_PANEL_DIAGNOSTICS]), *overflow])
