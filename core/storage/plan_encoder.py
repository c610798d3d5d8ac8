"""Incremental encoding of a plan, which has thousands of items of which an edit changes few."""

from collections.abc import Callable, Sequence
from dataclasses import fields

import msgspec

from daypart.core.schedule.plan import Plan, count_shared_ends

type _EncodedItems = tuple[Sequence[object], list[msgspec.Raw]]
"""Items, and the encoding of each."""


class PlanEncoder:
    """Reuses the encodings of the airings, runs, strands and slots of the previous plan."""

    def __init__(self, encode_value: Callable[[object], bytes]) -> None:
        self._encode_value = encode_value
        self._decoder = msgspec.msgpack.Decoder(Plan, strict=False)
        self._items_by_field: dict[str, _EncodedItems] = {}

    def encode_plan(self, plan: Plan) -> bytes:
        """Return `encode_value(plan)`. Raise `msgspec.ValidationError` if it cannot be decoded."""
        items_by_field: dict[str, _EncodedItems] = {}
        all_values: dict[str, object] = {}
        new_values: dict[str, object] = {}
        for field in fields(plan):
            name, value = field.name, getattr(plan, field.name)
            if not isinstance(value, tuple | dict):
                all_values[name] = new_values[name] = value
                continue
            items = value if isinstance(value, tuple) else tuple(value.values())
            encodings, new_indices = self._encode_items(items, self._items_by_field.get(name))
            items_by_field[name] = items, encodings
            if isinstance(value, tuple):
                all_values[name], new_values[name] = encodings, [items[i] for i in new_indices]
            else:
                keys = list(value)
                all_values[name] = dict(zip(keys, encodings, strict=True))
                new_values[name] = {keys[index]: items[index] for index in new_indices}
        self._decoder.decode(self._encode_value(new_values))
        self._items_by_field = items_by_field
        return self._encode_value(all_values)

    def _encode_items(
        self, items: Sequence[object], previous: _EncodedItems | None
    ) -> tuple[list[msgspec.Raw], list[int]]:
        """Return the encodings of `items`, and the indices of those that are not in `previous`."""
        old_items, encodings = previous or ((), [])
        start, suffix_length = count_shared_ends(items, old_items)
        old_range = slice(start, len(old_items) - suffix_length)
        by_id = dict(zip(map(id, old_items[old_range]), encodings[old_range], strict=True))
        changed, new_indices = list[msgspec.Raw](), []
        for index, item in enumerate(items[start : len(items) - suffix_length], start):
            if (encoding := by_id.get(id(item))) is None:
                encoding = msgspec.Raw(self._encode_value(item))
                new_indices.append(index)
            changed.append(encoding)
        return encodings[:start] + changed + encodings[old_range.stop :], new_indices
