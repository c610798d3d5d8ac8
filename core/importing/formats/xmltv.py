"""Reader for XMLTV listings, which produces a sheet with one row per programme."""

import io
import re
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from daypart.core.errors import DaypartError
from daypart.core.importing import size_limits
from daypart.core.importing.formats.cells import Cell, CellDictionary, RawSheet, RawWorkbook
from daypart.core.importing.parsers.episode_numbers import EpisodeNumbers, find_episode_numbers
from daypart.core.job import JobContext

_HEADER = (
    "channel",
    "start",
    "end",
    "title",
    "season",
    "episode",
    "episode_to",
    "episode_title",
    "premiere",
    "genre",
    "score",
)
_REQUIRED_COLUMNS = ("start", "title")
_TIMESTAMP = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?\s*([+-]\d\d:?\d\d|[A-Z]+)?")
# XMLTV specifies numeric offsets, but older listings use these zone names.
_ZONE_NAMES_BY_OFFSET = {
    "-1000": "HST", "-0900": "AKST", "-0800": "PST AKDT", "-0700": "MST PDT", "-0600": "MDT",
    "-0500": "EST CDT", "-0400": "EDT", "-0330": "NST", "-0300": "ADT", "-0230": "NDT",
    "+0000": "Z UT UTC GMT WET", "+0100": "BST WEST CET MET WAT",
    "+0200": "CEST MEST EET SAST CAT", "+0300": "EEST MSK EAT IDT", "+0400": "MSD",
    "+0500": "PKT", "+0700": "WIB", "+0800": "HKT SGT AWST", "+0900": "JST KST", "+0930": "ACST",
    "+1000": "AEST", "+1030": "ACDT", "+1100": "AEDT", "+1200": "NZST", "+1300": "NZDT",
}  # fmt: skip
_ZONE_OFFSETS = {
    name: offset for offset, names in _ZONE_NAMES_BY_OFFSET.items() for name in names.split()
}
_AMBIGUOUS_ZONES = frozenset({"AST", "CST", "IST"})
_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w.-]+)")
_XMLTV_NS = re.compile(r"\s*(\d{1,4})?[^.]*\.\s*(\d{1,6})?")


def open_xmltv(data: bytes, job: JobContext) -> RawWorkbook:
    size_limits.check_count(data.count(b"<programme"), size_limits.MAX_ROWS, "rows")
    dictionary, names = CellDictionary(), {}
    source = io.BytesIO(data)
    zones: set[str] = set()
    rows = [dictionary.encode_values(_HEADER)]
    try:
        # expat cannot decode multi-byte encodings such as Big5, so it is given text.
        declaration = _DECLARED_ENCODING.match(data)
        stream = io.TextIOWrapper(source, declaration[1].decode()) if declaration else source
        events = ElementTree.iterparse(stream, events=("start", "end"))
        root = next(events)[1]
        if root.tag != "tv":
            raise DaypartError(
                "it is XML, but not an XMLTV listing. If Excel opens it, save it there as .xlsx."
            )
        for event, element in events:
            if event == "end" and element.tag == "channel":
                names[element.get("id", "")] = element.findtext("display-name", "").strip()
            elif event == "end" and element.tag == "programme":
                rows.append(dictionary.encode_values(_parse_programme(element, zones)))
                root.clear()
                if len(rows) % 5000 == 0:
                    job.raise_if_cancelled()
                    job.report_progress(source.tell() / len(data), "Reading programmes")
    except DefusedXmlException:
        raise DaypartError("it defines XML entities, which a listing may not do.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise DaypartError(f"its XML cannot be read: {error}.") from None
    if len(rows) == 1:
        raise DaypartError("the listing has no programmes.")
    codes = np.stack(rows)
    # Channels that share a display name keep their IDs, so that they remain distinct.
    display_names = list(names.values())
    unique_names = {
        key: name for key, name in names.items() if name and display_names.count(name) == 1
    }
    ids = dictionary.build_column(codes[1:, 0])
    codes[1:, 0] = ids.expand_to_rows(
        dictionary.encode_values(unique_names.get(str(key), key) for key in ids.cells)
    )
    is_column_used = codes[1:].any(axis=0) | np.isin(_HEADER, _REQUIRED_COLUMNS)
    return RawWorkbook(
        (RawSheet("", codes[:, is_column_used], dictionary),),
        dictionary,
        is_xmltv=True,
        ambiguous_zones=_AMBIGUOUS_ZONES & zones,
    )


def _parse_programme(element: Element, zones: set[str]) -> list[Cell]:
    """Return the cells of `_HEADER`. `<length>` excludes advertising, so it is not the slot."""
    premiere = ""
    if element.find("premiere") is not None or element.find("new") is not None:
        premiere = "yes"
    elif element.find("previously-shown") is not None:
        premiere = "no"
    return [
        element.get("channel", ""),
        _convert_timestamp(element.get("start", ""), zones),
        _convert_timestamp(element.get("stop", ""), zones),
        element.findtext("title", ""),
        *("" if number is None else number for number in _parse_episode_numbers(element)),
        element.findtext("sub-title", ""),
        premiere,
        element.findtext("category", ""),
        _parse_star_rating(element.findtext("star-rating/value", "")),
    ]


def _convert_timestamp(timestamp: str, zones: set[str]) -> str:
    """Return `timestamp` in ISO order, and add its zone, by default UTC, to `zones`."""
    match = _TIMESTAMP.fullmatch(timestamp.strip())
    if not match:
        return timestamp
    year, month, day, hour, minute, second, zone = match.groups("00")
    zone = match[7] or "UTC"
    zones.add(zone)
    offset = "" if zone in _AMBIGUOUS_ZONES else _ZONE_OFFSETS.get(zone, zone)
    return f"{year}-{month}-{day} {hour}:{minute}:{second} {offset}".strip()


def _parse_episode_numbers(element: Element) -> EpisodeNumbers:
    """Return the numbers in `xmltv_ns`, with any that it lacks from `onscreen` or `SxxExx`."""
    texts = {n.get("system", "onscreen"): n.text or "" for n in element.findall("episode-num")}
    onscreen = find_episode_numbers(texts.get("onscreen") or texts.get("SxxExx", ""))
    match = _XMLTV_NS.match(texts.get("xmltv_ns", ""))
    # xmltv_ns counts from zero.
    season = int(match[1]) + 1 if match and match[1] else onscreen.season
    episode = int(match[2]) + 1 if match and match[2] else onscreen.episode
    return EpisodeNumbers(
        season, episode, onscreen.episode_to if episode == onscreen.episode else None
    )


def _parse_star_rating(stars: str) -> Cell:
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*/\s*([1-9]\d*)\s*", stars)
    return 10 * float(match[1]) / float(match[2]) if match else ""
