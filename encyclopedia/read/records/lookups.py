"""The interface through which the resolution of one entry reads the books and the other repositories."""

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.read.records.source_index import SourceIndex


class SourceLookups:
    """Lookups that `tracker` records, so that an entry is resolved again when one of their results changes."""

    def __init__(self, source_index: SourceIndex, tracker: DependencyTracker) -> None:
        self.book_metadata = source_index.book_metadata
        self.find_definitions = tracker.track_function(source_index.find_definitions)
        self.find_equations = tracker.track_function(source_index.find_equations)
        self.find_labels = tracker.track_function(source_index.find_labels)
        self.find_labelled_equations = tracker.track_function(source_index.find_labelled_equations)
        self.find_term = tracker.track_function(source_index.find_term)
        self.find_selecting_entry = tracker.track_function(source_index.statements.find_selecting_entry)
        self.find_blueprint_statement = tracker.track_function(source_index.statements.find_blueprint_statement)
        self.find_used_statement = tracker.track_function(source_index.statements.find_used_statement)
        self.find_ledger_rows = tracker.track_function(source_index.ledgers.find_ledger_rows)
        self.find_sources_rows = tracker.track_function(source_index.find_sources_rows)
        self.read_text = tracker.track_function(source_index.read_text)
        self.is_lean_directory = tracker.track_function(source_index.lean_sources.is_lean_directory)
        self.read_lean_file = tracker.track_function(source_index.lean_sources.read_lean_file)
        self.search_lean_directory = tracker.track_function(source_index.lean_sources.search_lean_directory)
        self.find_external_scope = tracker.track_function(source_index.lean_sources.find_external_scope)
        self.find_theorem = tracker.track_function(source_index.find_theorem)
        self.has_invalid_terms = tracker.track_function(source_index.has_invalid_terms)
        self.suggest_headword = tracker.track_function(source_index.suggest_headword)
        self.suggest_equation_tag = tracker.track_function(source_index.suggest_equation_tag)
        self.suggest_statement_label = tracker.track_function(source_index.suggest_statement_label)
        self.list_similar_lean_names = tracker.track_function(source_index.lean_sources.list_similar_names)
        self.suggest_ledger_key = tracker.track_function(source_index.ledgers.suggest_ledger_key)
        # Untracked, because a location appears only in problems, which the location key of the stage covers.
        self.get_location = source_index.get_location
