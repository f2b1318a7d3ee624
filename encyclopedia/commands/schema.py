"""Generate the JSON Schema of an entries file: the model's schema, widened to the shorthands that are accepted."""

import json
from typing import Any

import msgspec

from encyclopedia.diagnostics.codes import CODES
from encyclopedia.model.settings import EntriesFile

SCHEMA_FILE = "entries.schema.json"


def generate_schema_json() -> str:
    """Return the schema as JSON text, in draft 7, which every TOML editor supports."""
    _, components = msgspec.json.schema_components([EntriesFile], ref_template="#/definitions/{name}")
    definitions = {name: _widen_schema(definition) for name, definition in components.items()}
    definitions["Example"] = {"anyOf": [definitions["Example"], {"type": "string"}]}
    root = definitions.pop("EntriesFile")
    checks = root["properties"]["checks"]
    definitions["Severity"] = checks["additionalProperties"]
    checks["additionalProperties"] = False
    checks["properties"] = {
        code: {"description": f"{description} Default: {severity}.", "allOf": [{"$ref": "#/definitions/Severity"}]}
        for code, (severity, description) in CODES.items()
    }
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", **root, "definitions": definitions}
    return json.dumps(schema, indent=1) + "\n"


def _widen_schema(node: dict[str, Any]) -> dict[str, Any]:
    """Return `node` extended to accept enum values in any case, numbers as strings, and one item as an array."""
    annotations = {
        key: node[key] for key in ("title", "description", "default") if node.get(key) not in (None, "", [], (), {})
    }
    constraints = {key: value for key, value in node.items() if key not in ("title", "description", "default")}
    if "anyOf" in constraints:
        # TOML has no null.
        return annotations | {
            "anyOf": [_widen_schema(subschema) for subschema in constraints["anyOf"] if subschema.get("type") != "null"]
        }
    if "enum" in constraints:
        values = [value for value in constraints["enum"] if value is not None]
        case_insensitive_pattern = "|".join(
            "".join(f"[{letter.upper()}{letter}]" for letter in value) for value in values
        )
        return annotations | {
            "anyOf": [{"enum": values}, {"type": "string", "pattern": rf"^\s*({case_insensitive_pattern})?\s*$"}]
        }
    if constraints.get("type") == "string":
        # Editors pass a bare TOML date to the validator as a string.
        return annotations | {"type": ["string", "number"]}
    if constraints.get("type") == "array":
        item = _widen_schema(constraints["items"])
        return annotations | {"anyOf": [{"type": "array", "items": item}, item]}
    if "properties" in constraints:
        constraints["properties"] = {
            name: _widen_schema(subschema) for name, subschema in constraints["properties"].items()
        }
    if isinstance(constraints.get("additionalProperties"), dict):
        constraints["additionalProperties"] = _widen_schema(constraints["additionalProperties"])
    return annotations | constraints
