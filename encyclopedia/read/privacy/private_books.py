"""Keep the remote of a book's repository off the site when the book has an online edition."""

from collections.abc import Mapping

from msgspec.structs import replace

from encyclopedia.model.project import Project
from encyclopedia.model.provenance import Provenance


def hide_private_remotes(provenance: Mapping[str, Provenance], project: Project) -> dict[str, Provenance]:
    """Mark as private the repositories of `list_private_repo_names`, and any other that has the remote of one."""
    private_names = list_private_repo_names(project)
    public_names = _list_public_repo_names(project)
    private_urls = {repository.url for name, repository in provenance.items() if name in private_names} - {""}
    return {
        name: replace(repository, url="", is_private=True)
        if name in private_names or (repository.url in private_urls and name not in public_names)
        else repository
        for name, repository in provenance.items()
    }


def list_private_repo_names(project: Project) -> set[str]:
    """Return the repositories that have `links` or whose book has `online`, unless they have `url` or `public`."""
    names = {book.repo for book, _ in project.books if book.online}
    names |= {name for name, (settings, _) in project.repos.items() if settings.links}
    return names - _list_public_repo_names(project)


def _list_public_repo_names(project: Project) -> set[str]:
    return {name for name, (settings, _) in project.repos.items() if settings.url or settings.public}
