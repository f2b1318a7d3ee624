"""Read SOURCE_DATE_EPOCH, the timestamp that reproducible builds use in place of the current time."""

import os

from encyclopedia.diagnostics import Refusal


def read_source_date_epoch() -> int:
    """Return SOURCE_DATE_EPOCH in seconds, or 0 if it is unset. Raise `Refusal` if it is malformed."""
    value = os.environ.get("SOURCE_DATE_EPOCH") or "0"
    if not (value.isascii() and value.isdigit() and len(value) <= 11):
        raise Refusal(f"SOURCE_DATE_EPOCH is {value!r}, which is not a count of seconds")
    return int(value)
