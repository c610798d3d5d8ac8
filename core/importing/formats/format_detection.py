"""Opens a file as a `RawWorkbook`.

The format is detected from the content, never from the file name.
"""

import gzip
import re
import zlib
from pathlib import Path

from daypart.core.errors import DaypartError
from daypart.core.importing import size_limits
from daypart.core.importing.formats.cells import RawWorkbook
from daypart.core.importing.formats.delimited import open_delimited
from daypart.core.importing.formats.spreadsheet import open_spreadsheet
from daypart.core.importing.formats.xmltv import open_xmltv
from daypart.core.job import JobContext

IMPORT_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv", ".txt", ".xml", ".gz")

_ZIP_MAGIC, _XLS_MAGIC, _GZIP_MAGIC = b"PK", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_MARKUP_PREFIX = rb"[\xef\xbb\xbf\xff\xfe\s]*<"
_UNSUPPORTED_FORMAT_ERRORS = {
    rb"%PDF": "it is a PDF. Ask its sender for the workbook or a CSV file.",
    rb"SQLite format": "it is a project or a database, which is opened and not imported.",
    rb"\x09[\x02\x04\x08]?[\x04\x06\x08\x10][\x01-\x06]?\x10": (
        "it is in the format of Excel 4 or earlier. Open it in Excel and save it as .xlsx."
    ),
    rb"(?:[\xef\xbb\xbf\s]*mime-version:|"
    + _MARKUP_PREFIX
    + rb"(?s:.*<)??(?:!doctype html|html|table|meta|head|body|style|div)\b)": (
        "it is a web page, not a workbook. Open it in Excel and save it as .xlsx."
    ),
}


def open_raw_workbook(path: Path, encoding: str, job: JobContext) -> RawWorkbook:
    try:
        size_limits.check_bytes(path.stat().st_size, size_limits.MAX_FILE_BYTES, "it")
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == _XLS_MAGIC or (magic.startswith(_ZIP_MAGIC) and not magic[2:].isalnum()):
            workbook = open_spreadsheet(path, is_zip=magic != _XLS_MAGIC, job=job)
        else:
            data = _decompress_gzip(path) if magic.startswith(_GZIP_MAGIC) else path.read_bytes()
            workbook = _open_text(data, encoding, job)
    except OSError as error:
        # Windows reports a file that another program has locked as a permission error.
        is_denied = isinstance(error, PermissionError) and not path.is_dir()
        advice = " If it is open in Excel, close it there." * is_denied
        raise DaypartError(f"it cannot be opened: {error.strerror or error}.{advice}") from None
    if not any(sheet.codes.any() for sheet in workbook.sheets):
        raise DaypartError("it is empty.")
    return workbook


def _open_text(data: bytes, encoding: str, job: JobContext) -> RawWorkbook:
    head = data[:2000].replace(b"\0", b"")
    for pattern, error_message in _UNSUPPORTED_FORMAT_ERRORS.items():
        if re.match(pattern, head, re.I):
            raise DaypartError(error_message)
    if re.match(_MARKUP_PREFIX + rb"(?:\?xml|!|tv\b)", head):
        return open_xmltv(data.lstrip(), job)
    return open_delimited(data, encoding, job)


def _decompress_gzip(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            data = file.read(size_limits.MAX_FILE_BYTES + 1)
    except (EOFError, zlib.error) as error:
        raise DaypartError(f"it is damaged ({error}).") from None
    size_limits.check_bytes(len(data), size_limits.MAX_FILE_BYTES, "unpacked, it")
    return data
