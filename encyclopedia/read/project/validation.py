"""Convert TOML tables to typed values, accepting shorthand forms and reporting every error at its key."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from msgspec import Struct, inspect

from encyclopedia.diagnostics import KeyPath, Problem, SourceLocation, suggest_closest_name
from encyclopedia.model.entry import Entry, Example
from encyclopedia.model.keys import get_key_specs
from encyclopedia.read.privacy.plain_text import remove_plain_comments


class _ErrorReporter:
    """Appends to `problems` the errors in one `file`, each located by its key path."""

    def __init__(self, file: str, problems: list[Problem]) -> None:
        self.file, self.problems = file, problems

    def report_problem(
        self, code: str, message: str, key_path: KeyPath, hint: str = "", *, is_on_key: bool = False
    ) -> None:
        self.problems.append(Problem(code, message, SourceLocation(self.file, key_path, is_on_key=is_on_key), hint))

    def report_wrong_type(self, expected_type: str, value: object, key_path: KeyPath, hint: str = "") -> None:
        name = next((part for part in reversed(key_path) if isinstance(part, str)), "this")
        type_names: dict[type, str] = {str: "text", bool: "true or false", list: "a list", dict: "a table"}
        actual_type = type_names.get(type(value), "a number" if isinstance(value, int | Decimal) else "a date")
        self.report_problem("bad-value", f"`{name}` must be {expected_type}, not {actual_type}", key_path, hint)


# A validator returns the converted value. It returns None after reporting an error, or to treat the key as absent.
Validator = Callable[[Any, KeyPath, _ErrorReporter], Any]


def validate_table[S: Struct](
    value: object, struct_type: type[S], location: SourceLocation, problems: list[Problem]
) -> S | None:
    """Convert the table `value` to `struct_type`. An invalid key is omitted; a missing required key gives None."""
    table: S | None = _get_validator(struct_type)(value, location.key_path, _ErrorReporter(location.file, problems))
    return table


def list_tables(value: object, location: SourceLocation) -> list[tuple[object, SourceLocation]]:
    """Return each table of the array `value` with its location. A single table counts as an array of one."""
    tables = value if isinstance(value, list) else [value]
    return [(table, location.locate_child(index)) for index, table in enumerate(tables)]


def validate_table_array[S: Struct](
    value: object, struct_type: type[S], location: SourceLocation, problems: list[Problem]
) -> list[tuple[S, SourceLocation]]:
    """Return each valid table of the array `value` as a `struct_type`, with its location."""
    results = (
        (validate_table(table, struct_type, table_location, problems), table_location)
        for table, table_location in list_tables(value, location)
    )
    return [(table, table_location) for table, table_location in results if table is not None]


def validate_string_table(value: object, location: SourceLocation, problems: list[Problem]) -> dict[str, str]:
    """Return the table `value` with its values converted to strings, omitting those that are invalid."""
    return _get_validator(dict[str, str])(value, location.key_path, _ErrorReporter(location.file, problems)) or {}


@cache
def _get_validator(value_type: Any) -> Validator:
    return _create_validator(inspect.type_info(value_type))


def _create_validator(type_info: inspect.Type, is_verbatim: bool = True) -> Validator:
    match type_info:
        case inspect.Metadata():
            return _create_validator(type_info.type, is_verbatim)
        case inspect.StrType():
            return _validate_text if is_verbatim else _validate_plain_text
        case inspect.BoolType():
            return _validate_boolean
        case inspect.LiteralType():
            return _create_choice_validator([str(value) for value in type_info.values])
        case inspect.VarTupleType():
            return _create_list_validator(_create_validator(type_info.item_type, is_verbatim))
        case inspect.DictType():
            return _create_mapping_validator(_create_validator(type_info.value_type, is_verbatim))
        case inspect.StructType():
            return _create_struct_validator(type_info)
        case inspect.UnionType():
            validators = [
                _create_validator(member, is_verbatim)
                for member in type_info.types
                if not isinstance(member, inspect.NoneType)
            ]
            return lambda value, key_path, reporter: validators[-1 if isinstance(value, dict) else 0](
                value, key_path, reporter
            )
    return _validate_untyped_value


def _validate_untyped_value(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> Any:
    """Return a value of any type, with the comments removed from the strings in it."""
    if isinstance(value, list):
        return [_validate_untyped_value(item, (*key_path, index), reporter) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {name: _validate_untyped_value(item, (*key_path, name), reporter) for name, item in value.items()}
    return _remove_comments(value, key_path, reporter) if isinstance(value, str) else value


def _remove_comments(text: str, key_path: KeyPath, reporter: _ErrorReporter) -> str:
    if "%%" not in text and "<!--" not in text:
        return text
    return remove_plain_comments(text, SourceLocation(reporter.file, key_path), reporter.problems)


def _validate_plain_text(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> str | None:
    return _validate_text(
        _remove_comments(value, key_path, reporter) if type(value) is str else value, key_path, reporter
    )


def _validate_text(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> str | None:
    if type(value) is str:
        return value if value.strip() else None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return str(value)  # A Decimal keeps its trailing zeros, so 0.10 stays "0.10".
    reporter.report_wrong_type("text", value, key_path)
    return None


def _is_uncommented_text(value: Any) -> bool:
    return type(value) is str and "%%" not in value and "<!--" not in value


def _validate_boolean(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> bool | None:
    if isinstance(value, bool):
        return value
    reporter.report_wrong_type("true or false", value, key_path, "write true or false, without quotes")
    return None


def _create_choice_validator(choices: list[str]) -> Validator:
    def validate_value(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> str | None:
        text = _validate_text(value, key_path, reporter)
        if text is None or (choice := text.strip().lower()) in choices:
            return text and choice
        hint = suggest_closest_name(choice, choices) or f"choose one of {', '.join(choices)}"
        reporter.report_problem("bad-value", f'`{key_path[-1]}` cannot be "{text}"', key_path, hint)
        return None

    return validate_value


def _create_list_validator(validate_item: Validator) -> Validator:
    def validate_value(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> tuple[Any, ...]:
        values = value if type(value) is list else [value]
        if validate_item in (_validate_text, _validate_plain_text) and all(map(_is_uncommented_text, values)):
            return tuple(filter(str.strip, values))
        results = (validate_item(item, (*key_path, index), reporter) for index, item in enumerate(values))
        return tuple(item for item in results if item is not None)

    return validate_value


def _create_mapping_validator(validate_item: Validator) -> Validator:
    def validate_value(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> dict[str, Any] | None:
        if not isinstance(value, dict):
            reporter.report_wrong_type("a table", value, key_path)
            return None
        results = {name: validate_item(item, (*key_path, name), reporter) for name, item in value.items()}
        return {name: item for name, item in results.items() if item is not None}

    return validate_value


def _create_struct_validator(struct_info: inspect.StructType) -> Validator:
    specs = get_key_specs(struct_info.cls)
    validators = {
        field.name: _create_validator(field.type, specs[field.name].is_verbatim) for field in struct_info.fields
    }
    text_keys = {name for name, validator in validators.items() if validator in (_validate_text, _validate_plain_text)}
    required_keys = [field.name for field in struct_info.fields if field.required]

    def validate_value(value: Any, key_path: KeyPath, reporter: _ErrorReporter) -> Struct | None:
        if struct_info.cls is Example and isinstance(value, str):
            return Example(text=value) if value.strip() else None
        if not isinstance(value, dict):
            reporter.report_wrong_type("a table", value, key_path)
            return None
        arguments = {}
        for name, item in value.items():
            validator = validators.get(name)
            if name in text_keys and _is_uncommented_text(item) and item.strip():
                arguments[name] = item
            elif validator is None:
                reporter.report_problem(
                    "unknown-key",
                    f"unknown key `{name}`",
                    (*key_path, name),
                    _suggest_key(name, validators),
                    is_on_key=True,
                )
            elif (result := validator(item, (*key_path, name), reporter)) is not None:
                arguments[name] = result
        missing_keys = [name for name in required_keys if name not in arguments]
        for name in missing_keys:
            if isinstance(value.get(name, ""), str):
                reporter.report_problem("missing-key", f"this table needs `{name}`", key_path)
        return None if missing_keys else struct_info.cls(**arguments)

    return validate_value


def _suggest_key(name: str, validators: dict[str, Validator]) -> str:
    if name in Entry.__struct_fields__:
        return "this is a key of [[entry]]; TOML gives a key to the nearest table header above it, so move it up"
    return suggest_closest_name(name, validators) or f"the keys here are {', '.join(validators)}"
