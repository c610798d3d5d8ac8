"""Conversion between a `Project` and records: one per field, or one per key of a dict field."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
import pandas as pd

from daypart.core.project.project import Project
from daypart.core.serialisation import UnknownFieldError, decode_msgpack
from daypart.core.storage.migrations.registry import FORMAT_VERSION, migrate_to_current
from daypart.core.storage.plan_encoder import PlanEncoder

Records = dict[tuple[str, str], bytes]
"""MessagePack values by field name and key. The key is empty for a field that is not a dict."""

_FORMAT_1_DICT_FIELDS = frozenset(
    {"batches", "import_notes", "aliases", "catalogue", "scenarios"}
    | {"templates", "promises", "layouts"}
)


class _FieldCodec(NamedTuple):
    is_dict: bool
    decoder: msgspec.msgpack.Decoder[Any]


def encode_changes(
    before: Project | None, after: Project, plan_encoder: PlanEncoder | None = None
) -> Iterator[tuple[str, str, bytes | None]]:
    """Yield the field name, key and value of each record that differs. None deletes the record.

    `plan_encoder` speeds up successive calls, and does not change the result.
    """
    for name, codec in _get_codecs().items():
        old, new = getattr(before, name, None), getattr(after, name)
        if before and old is new:
            continue
        if not codec.is_dict:
            yield name, "", _encode_value(new, codec)
            continue
        old = old or {}
        yield from ((name, key, None) for key in old if key not in new)
        for key, value in new.items():
            if key in old and value is old[key]:
                continue
            if plan_encoder and name == "scenarios":
                yield name, key, plan_encoder.encode_plan(value)
            else:
                yield name, key, _encode_value(value, codec)


def create_plan_encoder() -> PlanEncoder:
    return PlanEncoder(_ENCODER.encode)


def decode_project(records: Records, version: int) -> Project:
    """Decode `records` of format `version`. Raise `ValueError` if they are not a project."""
    if version < FORMAT_VERSION:
        records = _migrate_records(records, version)
    codecs = _get_codecs()
    values: dict[str, Any] = {name: {} for name, codec in codecs.items() if codec.is_dict}
    for (name, key), data in records.items():
        if name not in codecs:
            raise UnknownFieldError(name)
        value = decode_msgpack(data, codecs[name].decoder)
        if codecs[name].is_dict:
            values[name][key] = value
        else:
            values[name] = value
    project = Project(**values)
    if project.scenario not in project.scenarios or {*project.imports} - {*project.batches}:
        raise ValueError("a record is missing")
    return project


def _migrate_records(records: Records, version: int) -> Records:
    codecs = _get_codecs()
    dict_fields = _FORMAT_1_DICT_FIELDS | {name for name in codecs if codecs[name].is_dict}
    plain_fields: dict[str, Any] = {}
    for (name, key), data in records.items():
        if name in dict_fields:
            plain_fields.setdefault(name, {})[key] = msgspec.msgpack.decode(data)
        else:
            plain_fields[name] = msgspec.msgpack.decode(data)
    try:
        migrate_to_current(plain_fields, version)
    except KeyError as error:
        raise ValueError(f"the field {error} is missing") from error
    return {
        (name, key): _ENCODER.encode(item)
        for name, value in plain_fields.items()
        for key, item in (value if name in dict_fields else {"": value}).items()
    }


def _encode_value(value: object, codec: _FieldCodec) -> bytes:
    data = _ENCODER.encode(value)
    # A value that cannot be decoded must fail now, before it is written.
    codec.decoder.decode(data)
    return data


@cache
def _get_codecs() -> dict[str, _FieldCodec]:
    type_hints = get_type_hints(Project)
    codecs = {}
    for field in fields(Project):
        field_type = type_hints[field.name]
        is_dict = get_origin(field_type) is dict
        record_type = get_args(field_type)[1] if is_dict else field_type
        decoder = msgspec.msgpack.Decoder(record_type, strict=False)
        codecs[field.name] = _FieldCodec(is_dict, decoder)
    return codecs


def _convert_to_builtin(value: object) -> object:
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"a project cannot store a value of type {type(value)}")


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_convert_to_builtin)
