"""The two parsers of delimited text give the same cells."""

import random

import pytest

from daypart.core.importing.formats import delimited
from daypart.core.importing.formats.cells import CellDictionary
from daypart.core.job import SILENT_JOB

REGULAR_FIELDS = [
    "",
    " ",
    "News",
    " 1.50",
    "NA",
    "null",
    "#1",
    "é新",
    "\\",
    '""',
    '"a,b;c"',
    '"a""b"',
]
IRREGULAR_FIELDS = ['"', '5" disc', ' "a,b"', '"a" b', '"a\nb"', "a\rb", "a\0b", '\ufeff"a"']


@pytest.mark.parametrize("separator", "\t;,|")
def test_regular_text_gives_the_cells_of_the_general_parser(monkeypatch, separator):
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 12)
    generator, compared_count = random.Random(separator), 0
    for _ in range(60):
        fields = REGULAR_FIELDS * 2 + generator.sample(IRREGULAR_FIELDS, 1)
        lines = [
            separator.join(generator.choices(fields, k=generator.randint(0, 4))) for _ in range(7)
        ]
        text = generator.choice(["\n", "\r\n"]).join(lines)
        dictionary, expected_dictionary = CellDictionary(), CellDictionary()
        if result := delimited._encode_regular_text(text, separator, dictionary, SILENT_JOB):
            expected = delimited._encode_any_text(text, separator, expected_dictionary, SILENT_JOB)
            assert [part.tolist() for part in result] == [part.tolist() for part in expected], text
            assert dictionary.cells == expected_dictionary.cells
            compared_count += 1
    assert compared_count > 20
