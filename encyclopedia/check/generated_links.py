"""Report a link into a generated page, whose ids are not known until the site is planned."""

from encyclopedia.diagnostics import Problem


def create_unchecked_fragment_note(address: str, fragment: str) -> Problem:
    """Return the note that a link keeps `fragment`, although the page at `address` may have no such id."""
    message = f'"{address}" is a generated page, so the fragment "{fragment}" is kept but not checked'
    return Problem(
        "unchecked-fragment", message, hint="it must be the HTML id of an element there, not a heading's text"
    )
