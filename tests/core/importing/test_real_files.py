"""Tests on real broadcasters' files. Each sample row was checked against the file's cells."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from sample_files import format_rows

from daypart.core.errors import DaypartError
from daypart.core.history.break_factors import compute_break_factors
from daypart.core.importing.file_layout import AmbiguousLayoutError, FileLayout
from daypart.core.importing.reader import read_file
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project

# By file: retained row count, skipped row count, and sample rows as date|start|minutes|title.
EXPECTED_BY_FILE = {
    "ratings/flanders.csv": (26_526, 0, "2022-01-25|12:59|26|NIEUWS 13U VTM"),
    "ratings/israel.csv": (3552, 0, "2024-11-01|02:00|8|הודו למתקדמים"),
    "ratings/taiwan.csv": (10_202, 0, "2024-01-01|00:00|60|神鵰俠侶"),
    "exports/taiwan-2024-10.xlsx": (861, 1, "2024-10-01|00:00|60|你也有今天"),
    "exports/taiwan-2024-11.xlsx": (841, 1, "2024-11-30|23:30|30|萌妻食神 S1"),
    "exports/israel-programmes.xlsx": (3562, 5142, "2024-11-01|02:04|66|הפטריוטים"),
    "exports/spain.csv": (517, 352, "2019-04-06|02:00||CHICAGO P.D. / CASUAL CON K"),
    "schedules/cinestar-list.xls": (336, 0, "2010-04-24|08:15|13|Iza kamere - Sudar titana"),
    "schedules/cmusic-list.xls": (168, 0, "2009-02-01|00:00||C MUSIC TV LATE LICENCE"),
    "schedules/e-list.xls": (1089, 1, "2010-07-01|07:00|110|Michael J. Fox THS"),
    "schedules/nickelodeon-list.xls": (1400, 1, "2009-02-01|07:30||GROWING UP CREEPIE"),
    "schedules/outtv-list.xls": (202, 13, "2011-05-16|23:55||Raw", "2011-05-16|00:20||Noah's Ark"),
    "schedules/motors-date-headings.xls": (219, 0, "2010-04-17|09:35||BEST OF CRASH"),
    "schedules/e-grid.xls": (1015, 8, "2010-06-28|06:00|110|THS", "2010-06-28|07:50|50|Sexiest"),
    "schedules/kidsco-grid.xls": (
        1619,
        3,
        "2008-12-04|21:55|25|Dennis The Menace",
        # Friday to Sunday have their own times, on the right of the grid.
        "2008-12-05|22:00|25|George Shrinks",
    ),
    "schedules/natgeo-music-grid.xls": (399, 2, "2010-11-01|06:00|540|KEEP ON MOVIN'"),
    "schedules/espn-list.xls": (736, 920, "2010-08-01|00:00||Baseball Tonight"),
    "schedules/fox-days-side-by-side.xls": (815, 45, "2010-07-05|01:20||Kill Point"),
    "schedules/natgeo-wild-list.xls": (806, 0, "2011-05-01|09:00||Extreme Ice"),
    # The headings of these days are typed as 2005-12-15 and 2008-08-01.
    "schedules/ngc-list.xls": (
        936,
        4,
        "2009-08-15|08:00||SITUATION CRITICAL: Hunting Pablo Escobar",
        "2009-08-01|08:00||IS IT REAL?: King Arthur",
    ),
    "schedules/zone-grid.xls": (1324, 0, "2010-02-01|06:00||Breathing Space Yoga"),
    "schedules/taiwan-grid-2024.xlsx": (10_345, 0, "2024-01-06|00:30|30|蠟筆小新"),
    "xmltv/amp.xml": (2, 0, "2001-08-29|00:05||Ampersand Land"),
    "xmltv/clump.xml": (2, 0, "2002-04-20|17:25|35|Second in clump"),
    "xmltv/dups.xml": (4, 3, "2001-12-28|11:31|1|B"),
    "xmltv/intervals.xml": (6, 0),
    "xmltv/length.xml": (1, 0, "2002-02-24|00:00|30|News"),
    "xmltv/overlap.xml": (14, 0, "2001-12-28|11:31||A"),
    "xmltv/simple.xml": (2, 0, "2001-08-29|09:55||King of the Hill"),
    "xmltv/test.xml": (1, 0, "2000-06-03|16:33||blah"),
    "xmltv/whitespace.xml": (1, 4, "2001-08-29|00:05||T"),
    "xmltv/uk-freeview.xml.gz": (10_976, 2144, "2023-04-19|21:30|30|M*A*S*H"),
}


@pytest.fixture
def data_directory(shared_directory):
    return shared_directory / "data"


@pytest.mark.parametrize("name", EXPECTED_BY_FILE)
def test_row_counts_and_sample_rows_match(data_directory, name):
    retained_count, skipped_count, *samples = EXPECTED_BY_FILE[name]
    parsed_file = read_file(data_directory / name)
    assert parsed_file.kind == (
        "history" if name.startswith(("ratings", "exports")) else "schedule"
    )
    assert (len(parsed_file.rows), len(parsed_file.skipped_rows)) == (retained_count, skipped_count)
    assert set(samples) <= set(format_rows(parsed_file, "date start minutes title"))


@pytest.mark.parametrize("month", [10, 11])
def test_taiwan_exports_match_annual_ratings(data_directory, month):
    parsed_file = read_file(data_directory / "exports" / f"taiwan-2024-{month}.xlsx")
    year = pd.read_csv(data_directory / "ratings" / "taiwan.csv", dtype=str, keep_default_na=False)
    expected = year[year["date"].str.startswith(f"2024-{month}")]
    columns = ["date", "start", "minutes", "title", "episode", "premiere"]
    assert format_rows(parsed_file, " ".join(columns)) == list(
        map("|".join, expected[columns].to_numpy())
    )
    assert parsed_file.rows["rating"].tolist() == expected["rating"].astype(float).tolist()
    assert parsed_file.table["audience"].nunique() == 20


def test_israel_exports_match_ratings_and_yield_break_factors(data_directory):
    programmes = read_file(data_directory / "exports" / "israel-programmes.xlsx")
    minutes = read_file(data_directory / "exports" / "israel-minutes.xlsx")
    columns = "channel date start minutes title rating"
    ratings = read_file(data_directory / "ratings" / "israel.csv")
    assert set(format_rows(ratings, columns)) <= set(format_rows(programmes, columns))
    assert (minutes.kind, len(minutes.table)) == ("minutes", 4 * 30 * 1440)
    assert minutes.table["start"].max() == pd.Timestamp("2024-12-01 01:59")
    project = merge_imported_data(
        Project(), batches=[*programmes.encode_batches(), *minutes.encode_batches()]
    )
    factors = compute_break_factors(project.dataset, project.dataset.own_history)
    assert np.isfinite(factors).sum() > 300
    assert 0.8 < np.nanmedian(factors) < 1


def test_spain_export_has_viewers_and_shares(data_directory):
    table = read_file(data_directory / "exports" / "spain.csv").table
    first = table[(table["channel"] == "ANTENA-3") & (table["start"] == "2019-04-04 06:15")]
    assert first[["rating", "share"]].to_numpy().tolist() == [[112_000, 13.3]]


def test_template_grid_requires_only_week(data_directory):
    path = data_directory / "schedules" / "ntd-template-grid.xls"
    with pytest.raises(AmbiguousLayoutError, match="weekdays but no dates"):
        read_file(path)
    parsed_file = read_file(path, layout=FileLayout(week=date(2027, 1, 11)))
    assert {"2027-01-13|00:00|60|NTDTV World News", "2027-01-17|00:30|30|Chinese Medicine"} <= set(
        format_rows(parsed_file, "date start minutes title")
    )
    assert parsed_file.rows["minutes"].sum() == 7 * 1440


def test_empty_xmltv_listing_is_rejected(data_directory):
    with pytest.raises(DaypartError, match="no programmes"):
        read_file(data_directory / "xmltv" / "empty.xml")


def test_library_files_parse_as_catalogues(data_directory):
    titles = {
        title.name: title for title in read_file(data_directory / "library" / "titles.csv").titles
    }
    assert (titles["Taxi Driver (1976)"].minutes, titles["Taxi Driver (1976)"].score) == (114, 8.2)
    films = read_file(
        data_directory / "library" / "french-film-audiences.csv", kind="catalogue"
    ).titles
    assert {title.name: title.minutes for title in films}["LA GRANDE VADROUILLE"] == 132
