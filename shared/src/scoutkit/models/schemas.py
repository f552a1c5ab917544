"""JSON schemas for replies, in the strict form that every dialect takes."""

from scoutkit.loose_json import Json


def schema_of(shape: object) -> Json:
    """`shape` is `str`, `int`, a tuple of the texts to choose from, a list of one shape, or a dict of shapes."""
    if isinstance(shape, dict):
        properties = {name: schema_of(each) for name, each in shape.items()}
        return {"type": "object", "properties": properties, "required": list(shape), "additionalProperties": False}
    if isinstance(shape, list):
        return {"type": "array", "items": schema_of(shape[0])}
    if isinstance(shape, tuple):
        return {"type": "string", "enum": list(shape)}
    return {"type": "integer" if shape is int else "string"}
