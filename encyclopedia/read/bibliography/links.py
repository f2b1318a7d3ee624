"""Find the DOI, arXiv identifier and URL of a BibTeX entry, and format them as Markdown links."""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from encyclopedia.markdown.escaping import escape_markdown
from encyclopedia.markdown.links import render_link

_DOI = re.compile(r"10\.\d{4,9}/\S+")
_DOI_URL_OR_NAME = re.compile(r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:\s*)?(10\.\d{4,9}(?:/|%2F)\S+)", re.I)
_ARXIV_ID = r"((?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)"
_ARXIV_MENTION = re.compile(rf"(?i:arxiv(?::\s*|\.org/(?:abs|pdf)/)){_ARXIV_ID}")
_HTTP_URL = re.compile(r"https?://[^\s/<>\\]+[^\s]*", re.I)
URL_IN_TEXT = re.compile(r"https?://[^\s{}]*[^\s{}.,;)]")
_LATEX_IN_URL = re.compile(r"\\(?:url|doi)(?=\{)|\\(?=[_%&#~$])|[{}]")


def format_link(url: str, label: str = "") -> str:
    """Return a Markdown link to `url`, which may be a DOI. If it is not an HTTP or HTTPS URL, return only the label."""
    url = _remove_latex(url)
    if match := _DOI_URL_OR_NAME.fullmatch(url):
        doi = unquote(match[1])
        url, label = f"https://doi.org/{quote(doi, safe='/:;')}", label or f"doi:{doi}"
    markdown_label = escape_markdown(label or url).replace("@", "\\@")
    return render_link(url, markdown_label, "", as_html=False) if _HTTP_URL.fullmatch(url) else markdown_label


def list_links(fields: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the identifier and Markdown link of the DOI and the arXiv eprint in `fields`, and of a distinct URL."""
    links = []
    url, eprint = _remove_latex(fields.get("url", "")), _remove_latex(fields.get("eprint", ""))
    doi_source = unquote(_remove_latex(fields.get("doi", "")))
    if match := _DOI.search(doi_source) or (_DOI.search(unquote(url)) if _DOI_URL_OR_NAME.fullmatch(url) else None):
        doi = match[0].rstrip(".,")
        links.append((doi, format_link(doi)))
    archive = (fields.get("eprinttype") or fields.get("archiveprefix") or "arxiv").lower()
    match = re.fullmatch(_ARXIV_ID, eprint or fields.get("journal", "")) if "arxiv" in archive else None
    if match := match or _ARXIV_MENTION.search(
        " ".join([eprint, url, *map(fields.get, ("journal", "note"), ("", ""))])
    ):
        links.append((match[1], format_link(f"https://arxiv.org/abs/{match[1]}", f"arXiv:{match[1]}")))
    if not links and not url and (match := URL_IN_TEXT.search(f"{doi_source} {eprint} {fields.get('note', '')}")):
        url = _remove_latex(match[0])
    if _HTTP_URL.fullmatch(url) and not any(identifier.lower() in unquote(url).lower() for identifier, _ in links):
        links.append((url, format_link(url)))
    return links


def _remove_latex(url: str) -> str:
    return _LATEX_IN_URL.sub("", url.replace("\\textunderscore", "_")).strip()
