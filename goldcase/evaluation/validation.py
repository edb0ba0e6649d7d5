"""Checking redacted values against a JSON Schema that was written for the real ones."""

from typing import TYPE_CHECKING, Any

from goldcase.schemas.tokens import TOKEN

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_ABOUT_FORM = ("pattern", "minLength", "maxLength", "type")


def validator_of(schema: dict[str, Any]) -> "Validator | None":
    """None if it is no JSON Schema."""
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    dialect = validators.validator_for(schema, default=Draft202012Validator)
    try:
        dialect.check_schema(schema)
    except SchemaError:
        return None
    # Without a registry of its own, jsonschema would fetch any `$ref` from the network.
    return dialect(schema, registry=Registry())


def schema_problems(validator: "Validator | None", value: Any, surrogates: str = "") -> list[str] | None:
    """None if the schema cannot be used. `surrogates` is lower-case text that holds the case's invented values."""
    from referencing.exceptions import Unresolvable

    if validator is None:
        return None
    try:
        errors = list(validator.iter_errors(value))
    except (Unresolvable, RecursionError):
        return None

    def is_redactions_doing(error: Any) -> bool:
        """A token or a surrogate cannot have the form of the value that it replaced."""
        if error.context:
            return any(map(is_redactions_doing, error.context))
        text = error.instance
        if not isinstance(text, str) or error.validator not in _ABOUT_FORM:
            return False
        if error.validator == "type" and error.validator_value not in ("integer", "number"):
            return False
        return bool(TOKEN.search(text)) or (len(text) > 5 and text.lower() in surrogates)

    return [
        f"`{'.'.join(map(str, error.path))}` breaks `{error.validator}`" if error.path else error.message[:200]
        for error in errors
        if not is_redactions_doing(error)
    ]
