"""`encyclopedia schema`."""

import argparse

lazy from encyclopedia.commands.schema import generate_schema_json

SUMMARY = "print the JSON Schema of entries files, for editors"
EXAMPLES = "  encyclopedia schema > entries.schema.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing: this command takes only the common options."""


def run_command(options: argparse.Namespace) -> int:
    print(generate_schema_json(), end="")
    return 0
