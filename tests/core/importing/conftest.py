import pytest
from sample_files import write_text, write_workbook

from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.reader import read_file


@pytest.fixture
def parse_content(tmp_path):
    """Return a function that parses text as a CSV file, or sheets of rows as a workbook.

    Extra keywords are `FileLayout` fields.
    """

    def write_and_parse(content, *, file_encoding="utf-8", merges=(), clock=None, **layout):
        if isinstance(content, str):
            path = write_text(tmp_path / "file.csv", content, file_encoding)
        else:
            path = write_workbook(tmp_path / "file.xlsx", content, merges)
        return read_file(path, layout=FileLayout(**layout), clock=clock)

    return write_and_parse
