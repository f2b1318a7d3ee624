"""Argument types that several commands share."""

import argparse


def parse_positive_integer(text: str) -> int:
    """Return `text` as an integer in the range 1 to 10**9 - 1, or raise ArgumentTypeError."""
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not an integer from 1 to 999,999,999")
    return int(text)


def add_jobs_argument(parser: argparse.ArgumentParser) -> None:
    """Add the `--jobs` option to `parser`."""
    parser.add_argument(
        "--jobs", metavar="N", type=parse_positive_integer, default=0, help="worker processes (default: one per core)"
    )
