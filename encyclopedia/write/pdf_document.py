"""Read the page numbers of a printed PDF, and give it an outline, metadata and compression."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from urllib.parse import unquote

import pikepdf

from encyclopedia.model.print_views import Bookmark, Pagination

# A target within this fraction of the page's height has at most a heading or a few lines above it.
_TOP_FRACTION = 0.06


def read_pagination(data: bytes) -> Pagination:
    """Return the position of each link target in the PDF `data`."""
    with pikepdf.open(BytesIO(data)) as pdf:
        numbers = {page.obj.objgen: number for number, page in enumerate(pdf.pages, 1)}
        destinations = _read_destinations(pdf)
        # A destination is [page /XYZ x y zoom]. The browser measures y as if the page had no top margin.
        min_top_y = float(pdf.pages[0].mediabox[3]) * (1 - _TOP_FRACTION)
        return Pagination(
            {name: numbers[destination[0].objgen] for name, destination in destinations.items()},
            frozenset(name for name, destination in destinations.items() if float(destination[3]) >= min_top_y),
            len(numbers),
        )


def finalize_pdf(data: bytes, bookmarks: Sequence[Bookmark], title: str, iso_date: str) -> bytes:
    """Return the PDF `data` with `bookmarks` and `title`, dated `iso_date` unless that is empty.

    The browser writes each tag and link as an uncompressed object. Object streams compress them about tenfold.
    """
    with pikepdf.open(BytesIO(data)) as pdf:
        with pdf.open_outline() as outline:
            outline.root[:] = _build_outline_items(bookmarks, _read_destinations(pdf))
        pdf.Root.PageMode = pikepdf.Name.UseOutlines
        pdf.docinfo["/Title"] = title
        if iso_date:
            pdf.docinfo["/CreationDate"] = pdf.docinfo["/ModDate"] = f"D:{iso_date.replace('-', '')}000000Z"
        output = BytesIO()
        pdf.save(output, object_stream_mode=pikepdf.ObjectStreamMode.generate, deterministic_id=True)
    return output.getvalue()


def _read_destinations(pdf: pikepdf.Pdf) -> dict[str, pikepdf.Object]:
    """Return the named destinations by id. The browser names each after the URL fragment of the links to it."""
    return {unquote(name[1:]): value for name, value in pdf.Root.get("/Dests", pikepdf.Dictionary()).items()}


def _build_outline_items(
    bookmarks: Sequence[Bookmark], destinations: dict[str, pikepdf.Object]
) -> Iterator[pikepdf.OutlineItem]:
    """Yield a collapsed item for each of `bookmarks`. One whose target was not printed is replaced by its children."""
    for bookmark in bookmarks:
        children = _build_outline_items(bookmark.children, destinations)
        if bookmark.target_id not in destinations:
            yield from children
            continue
        item = pikepdf.OutlineItem(bookmark.title, pikepdf.Array(list(destinations[bookmark.target_id])))
        item.children.extend(children)
        item.is_closed = True
        yield item
