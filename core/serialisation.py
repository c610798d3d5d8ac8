"""Decoding of stored dataclasses that rejects unknown fields.

msgspec skips a field that a dataclass lacks, so a renamed field would silently take its default.
"""

import msgspec


class UnknownFieldError(msgspec.ValidationError):
    def __init__(self, field_path: str) -> None:
        super().__init__(f"it has the unknown field `{field_path}`")


def decode_json[T](text: str | bytes, value_type: type[T]) -> T:
    """Decode `text`. Raise `msgspec.DecodeError` if it is invalid or has an unknown field."""
    value = msgspec.json.decode(text, type=value_type)
    _reject_unknown_fields(
        msgspec.json.decode(text), msgspec.json.decode(msgspec.json.encode(value))
    )
    return value


def decode_msgpack[T](data: bytes, decoder: msgspec.msgpack.Decoder[T]) -> T:
    """Decode `data`. Raise `msgspec.DecodeError` if it is invalid or has an unknown field."""
    value = decoder.decode(data)
    if (encoded := msgspec.msgpack.encode(value)) != data:
        _reject_unknown_fields(msgspec.msgpack.decode(data), msgspec.msgpack.decode(encoded))
    return value


def _reject_unknown_fields(stored: object, decoded: object, prefix: str = "") -> None:
    """Raise for the first key of `stored`, at any depth, that did not survive in `decoded`."""
    if isinstance(stored, dict) and isinstance(decoded, dict):
        for key, value in stored.items():
            if key not in decoded:
                raise UnknownFieldError(f"{prefix}{key}")
            if isinstance(value, dict | list):
                _reject_unknown_fields(value, decoded[key], f"{prefix}{key}.")
    elif isinstance(stored, list) and isinstance(decoded, list):
        for stored_item, decoded_item in zip(stored, decoded, strict=False):
            _reject_unknown_fields(stored_item, decoded_item, prefix)
