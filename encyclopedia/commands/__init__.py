"""The implementation of each command. Argument parsing and output are in `encyclopedia.cli`."""
