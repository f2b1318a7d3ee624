"""Apply the settings that say how a repository is linked: `links`, `public` and `external`."""

from msgspec.structs import replace

from encyclopedia.model.citation import CitationKey, CitationResolution
from encyclopedia.model.project import Project
from encyclopedia.model.provenance import Provenance, convert_remote_to_url


def apply_link_settings(provenance: dict[str, Provenance], project: Project) -> dict[str, Provenance]:
    """Return `provenance` with each repository's link rules, and with the URL of each external one."""
    updated = dict(provenance)
    for name, (settings, _) in project.repos.items():
        if settings.external:
            url, revision = convert_remote_to_url(settings.url), settings.rev or "HEAD"
            updated[name] = Provenance(
                name, "not checked", url=url, host_kind=settings.host, external_revision=revision
            )
        if settings.links and not (settings.public and updated[name].url):
            updated[name] = replace(updated[name], link_rules=tuple(settings.links.items()))
    return updated


def mark_external_citations(
    resolutions: dict[CitationKey, CitationResolution], project: Project
) -> dict[CitationKey, CitationResolution]:
    """Return `resolutions`, with the state "external" for those in an external repository. They keep their pins."""
    if not project.external_repos:
        return resolutions
    return {
        key: replace(resolution, state="external") if key.reference.repo in project.external_repos else resolution
        for key, resolution in resolutions.items()
    }
