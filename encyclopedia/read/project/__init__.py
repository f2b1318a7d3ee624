"""Read the project's own files: settings, entries and notes."""
