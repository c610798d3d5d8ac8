"""Reader for delimited text files, with encoding and separator detection."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import chardet
import numpy as np
import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.formula_escaping import unescape_formula
from daypart.core.importing import size_limits
from daypart.core.importing.file_layout import AmbiguousLayoutError
from daypart.core.importing.formats.cells import CellDictionary, CodeArray, RawSheet, RawWorkbook
from daypart.core.job import JobContext

ENCODING_LABELS = {
    "utf_8_sig": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp950": "Chinese, traditional",
    "gb18030": "Chinese, simplified",
    "cp932": "Japanese",
    "cp949": "Korean",
}
"""The encodings in which Excel saves CSV files."""

_DETECTED_ENCODINGS = ("ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", *ENCODING_LABELS)
_MIN_CONFIDENCE = 0.06
_MAX_ENCODING_CHOICES = 5
_SAMPLE_FIELD = re.compile(rb'[^\t;,"\r\n]*[\x80-\xff][^\t;,"\r\n]*')
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|$)")
_MAX_REGULAR_COLUMNS = 1000
"""pandas has a cost per column, which outweighs its speed in a wider file."""
_CHUNK_CELLS = 200_000
_SEPARATORS = "\t;,|"
_CHUNK_ROWS = 1000
"""Small enough for a chunk's strings to stay in the CPU cache."""


def open_delimited(data: bytes, encoding: str, job: JobContext) -> RawWorkbook:
    size_limits.check_count(
        max(data.count(b"\n"), data.count(b"\r")) - 1, size_limits.MAX_ROWS, "rows"
    )
    encoding, encoding_samples = (encoding, {}) if encoding else _detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeError, LookupError:
        raise AmbiguousLayoutError(
            f"it is not {encoding} text. Choose its encoding.", "encoding"
        ) from None
    dictionary, separator = CellDictionary(), _detect_separator(text)
    if not text:
        return RawWorkbook((), dictionary)
    table, field_counts = _encode_regular_text(
        text, separator, dictionary, job
    ) or _encode_any_text(text, separator, dictionary, job)
    for code, cell in enumerate(dictionary.cells):
        if isinstance(cell, str) and "'" in cell:
            dictionary.cells[code] = unescape_formula(cell)
    return RawWorkbook(
        (RawSheet("", table, dictionary, field_counts=field_counts),),
        dictionary,
        encoding,
        separator,
        encoding_samples=encoding_samples,
    )


def _encode_regular_text(
    text: str, separator: str, dictionary: CellDictionary, job: JobContext
) -> tuple[CodeArray, CodeArray] | None:
    """Return the result of `_encode_any_text` from pandas' faster parser, or else None.

    They agree if each line is one record, and each quotation mark belongs to a quoted field.
    """
    data = text.encode(errors="replace")
    boundary = re.escape(separator) + r"\r\n"
    quoted_field = rf'"(?<![^{boundary}]")(?:[^"\r\n]++|"")*+"(?![^{boundary}])'
    unquoted = re.sub(quoted_field.encode(), b"q", data)
    if b'"' in unquoted or b"\0" in data or re.search(rb"\r(?!\n)", data) or "\ufeff" in text:
        return None
    field_counts = _count_fields(unquoted, separator)
    row_count, width = len(field_counts), int(field_counts.max())
    size_limits.check_extent(row_count - 1, row_count * width)
    if not 1 < width <= _MAX_REGULAR_COLUMNS:
        return None
    blocks = []
    try:
        with pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=_CHUNK_CELLS // width,
        ) as chunks:
            for chunk in chunks:
                indices, values = pd.factorize(chunk.to_numpy().ravel())
                blocks.append(dictionary.encode_values(values.tolist())[indices].reshape(-1, width))
                job.raise_if_cancelled()
                job.report_progress(sum(map(len, blocks)) / row_count, "Reading rows")
    except pd.errors.ParserError:
        return None  # Its buffer can overflow on many short lines.
    return np.concatenate(blocks), field_counts


def _count_fields(data: bytes, separator: str) -> CodeArray:
    """Return the number of fields in each line of `data`, which has no quotation marks."""
    characters = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)
    line_ends = np.flatnonzero(characters == ord("\n"))
    separator_totals = np.flatnonzero(characters == ord(separator)).searchsorted(line_ends)
    line_lengths = np.diff(line_ends, prepend=-1) - 1 - (characters[line_ends - 1] == ord("\r"))
    return np.asarray(np.diff(separator_totals, prepend=0) + (line_lengths > 0), np.int32)


def _encode_any_text(
    text: str, separator: str, dictionary: CellDictionary, job: JobContext
) -> tuple[CodeArray, CodeArray]:
    """Return the cell codes, padded with empty cells, and the number of fields in each record."""
    lines = io.StringIO(text, newline="").readlines()
    records = _iter_records(lines, separator)
    codes, counts = [], []
    row_count = width = 0
    while chunk := list(islice(records, _CHUNK_ROWS)):
        counts.append(np.fromiter(map(len, chunk), np.int32))
        row_count, width = row_count + len(chunk), max(width, int(counts[-1].max()))
        size_limits.check_extent(row_count - 1, row_count * width)
        codes.append(dictionary.encode_values(chain.from_iterable(chunk)))
        job.raise_if_cancelled()
        job.report_progress(row_count / len(lines), "Reading rows")
    field_counts = np.concatenate(counts)
    table = np.zeros((row_count, width), np.int32)
    table[np.arange(width) < field_counts[:, None]] = np.concatenate(codes)
    return table, field_counts


def _detect_encoding(data: bytes) -> tuple[str, dict[str, str]]:
    """Return the likeliest encoding and, if its confidence is low, samples to choose from."""
    detections = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=_DETECTED_ENCODINGS,
    )
    # chardet knows cp950 by the name of another extension of Big5.
    encodings = [(found["encoding"] or "").replace("big5hkscs", "cp950") for found in detections]
    if not encodings[0]:
        raise DaypartError("it is not a workbook, a CSV file or an XMLTV listing.")
    is_confident = detections[0]["confidence"] >= _MIN_CONFIDENCE
    return encodings[0], {} if is_confident else _decode_samples(data, encodings)


def _decode_samples(data: bytes, encodings: list[str]) -> dict[str, str]:
    """Return a few non-ASCII fields of `data` by encoding, for `encodings` that differ in them."""
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), 200)
    fields = [field[:80] for line in lines for field in _SAMPLE_FIELD.findall(line[:1000])]
    # Short fields are titles. One per distinct byte shows where similar code pages differ.
    field_by_byte = {
        byte: field
        for field in sorted(fields, key=len, reverse=True)
        for byte in field
        if byte > 127
    }
    sample = b", ".join(dict.fromkeys(field_by_byte.values()))
    texts = {encoding: sample.decode(encoding, "replace") for encoding in ENCODING_LABELS}
    # Of the encodings that give one text, offer the most widely used.
    encoding_by_text = {text: encoding for encoding, text in reversed(texts.items())}
    ranked_texts = dict.fromkeys(texts[encoding] for encoding in encodings if encoding in texts)
    return {encoding_by_text[text]: text for text in islice(ranked_texts, _MAX_ENCODING_CHOICES)}


def _detect_separator(text: str) -> str:
    """Return the separator that splits the most lines into the same, largest number of fields."""
    sample = [line[0] for line in islice(_LINE.finditer(text), 300) if line[0].strip()]

    def score_separator(separator: str) -> float:
        widths = Counter(len(row) for row in _iter_records(sample, separator) if len(row) > 1)
        if not widths:
            return 0
        width, modal_count = widths.most_common(1)[0]
        return (widths.total() + modal_count) * (5 + min(width, 6))

    return max(_SEPARATORS, key=score_separator)


def _iter_records(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Yield the fields of each record.

    An unbalanced quotation mark is literal text and does not consume the following lines.
    """
    next_index = 0
    while next_index < len(lines):
        start_index = next_index
        remaining_lines = map(lines.__getitem__, range(start_index, len(lines)))
        reader = csv.reader(
            remaining_lines, delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for record in reader:
                next_index = start_index + reader.line_num
                yield record
        except csv.Error:
            yield _split_malformed_line(lines[next_index], separator)
            next_index += 1


def _split_malformed_line(line: str, separator: str) -> list[str]:
    quoted_field_pattern = (
        rf'(?:^|{re.escape(separator)})(?: *"((?:[^"]|"")*)" *(?={re.escape(separator)}|$)'
    )
    matches = re.findall(rf"{quoted_field_pattern}|([^{separator}]*))", line.rstrip("\r\n"))
    return [
        quoted_text.replace('""', '"') or unquoted_text for quoted_text, unquoted_text in matches
    ]
