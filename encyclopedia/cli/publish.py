"""`encyclopedia publish`."""

import argparse
lazy from pathlib import Path

from encyclopedia.cli.arguments import add_jobs_argument
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands import publish
lazy from encyclopedia.commands.inputs import format_message_with_items
lazy from encyclopedia.diagnostics.formats import format_count

SUMMARY = "build the committed project, and push it to gh-pages or copy it to a directory"
EXAMPLES = """  encyclopedia publish --dry-run        list what would change
  encyclopedia publish                  commit on top of origin's gh-pages, and push
  encyclopedia publish --to ../www"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remote", metavar="NAME", help="(default: origin)")
    parser.add_argument("--branch", metavar="NAME", help="(default: gh-pages)")
    parser.add_argument("--to", metavar="DIR", help="copy to a directory instead of pushing")
    parser.add_argument("--dry-run", action="store_true", help="list what would change, and change nothing")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    add_jobs_argument(parser)


def run_command(options: argparse.Namespace) -> int:
    if "" in (options.to, options.remote, options.branch):
        options.parser.error("--to, --remote and --branch cannot be empty")
    if options.to and (options.remote or options.branch):
        options.parser.error("--to cannot be combined with --remote or --branch")
    remote, branch = options.remote or "origin", options.branch or "gh-pages"

    def report_changes(changes: publish.PublishChanges) -> None:
        if options.dry_run:
            for verb, paths in (
                ("add   ", changes.added_paths),
                ("change", changes.changed_paths),
                ("delete", changes.deleted_paths),
            ):
                for path in paths:
                    terminal.print_line(f"  {verb}  {path}")
        if deleted_pages := publish.list_deleted_pages(changes):
            hint = (
                "to keep an address, list it in `aliases` of the page that replaces it, or keep the entry as `retired`"
            )
            message = f"{format_count(len(deleted_pages), 'published address', 'published addresses')} will be removed"
            terminal.print_warning(format_message_with_items(message, deleted_pages), hint)

    try:
        with publish.prepare_release(terminal.open_workspace(options), strict=options.strict) as release:
            terminal.print_diagnostics(release.diagnostics)
            terminal.print_baselined_count(release.diagnostics)
            for warning in release.warnings:
                terminal.print_warning(warning)
            if options.to:
                changes = publish.publish_to_directory(
                    release, Path(options.to), report_changes, dry_run=options.dry_run
                )
            else:
                terminal.show_progress_line("Publishing… ")
                changes = publish.publish_to_branch(release, remote, branch, report_changes, dry_run=options.dry_run)
    except publish.BuildFailedError as error:
        return terminal.report_failed_build(error.args[0], "nothing was published")
    destination = options.to or f"{remote}/{branch}"
    counts = (
        f"{format_count(len(changes.added_paths), 'file')} added, "
        f"{len(changes.changed_paths):,} changed, {len(changes.deleted_paths):,} deleted"
    )
    if not changes:
        terminal.print_line(f"Nothing to publish: {destination} is up to date.", "good")
    elif options.dry_run:
        terminal.print_line(f"Would publish to {destination}: {counts}.", "good")
    else:
        commit_suffix = f" as {changes.commit[:7]}" if changes.commit else ""
        terminal.print_line(f"Published to {destination}{commit_suffix}: {counts}.", "good")
    return 0
