"""The plan as an XMLTV listing, for a programme guide."""

import re
from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from daypart.core.exporting.export_data import ExportData
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing

_INVALID_XML_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE tv SYSTEM "xmltv.dtd">\n'
_TIME_FORMAT = "%Y%m%d%H%M%S %z"


def render_xmltv(export_data: ExportData) -> bytes:
    root = Element("tv", {"generator-info-name": "Daypart"})
    if export_data.channel.simulated:
        root.set("source-info-name", "Simulated demo channel")
    channel = _build_channel_id(export_data.channel.name)
    _add_text_element(
        SubElement(root, "channel", id=channel), "display-name", export_data.channel.name or channel
    )
    next_starts = [airing.start for airing in export_data.airings[1:]] + [datetime.max]
    for airing, next_start in zip(export_data.airings, next_starts, strict=True):
        if airing.listed_title:
            # XMLTV programmes must not overlap, so the earlier one ends when the next starts.
            start, stop = map(
                export_data.clock.to_aware, (airing.start, min(airing.end, next_start))
            )
            times = {"start": f"{start:{_TIME_FORMAT}}", "stop": f"{stop:{_TIME_FORMAT}}"}
            title = export_data.project.catalogue.get(airing.title) or Title(airing.title, 0)
            _add_programme_details(
                SubElement(root, "programme", times, channel=channel), airing, title
            )
    indent(root)
    return f"{_PROLOGUE}{tostring(root, 'unicode')}\n".encode()


def _add_programme_details(programme: Element, airing: Airing, title: Title) -> None:
    """Add child elements in the order that the DTD requires.

    Ratings, costs and rights are omitted.
    """
    _add_text_element(programme, "title", airing.listed_title)
    _add_text_element(programme, "sub-title", airing.episode_title)
    _add_text_element(programme, "desc", title.description)
    people = [("director", name) for name in _split_names(title.director)]
    people += [("actor", name) for name in _split_names(title.cast)]
    if people:
        credits = SubElement(programme, "credits")
        for role, name in people:
            _add_text_element(credits, role, name)
    _add_text_element(programme, "date", str(title.year or ""))
    _add_text_element(programme, "category", title.genre)
    for country in _split_names(title.country):
        _add_text_element(programme, "country", country)
    _add_text_element(programme, "episode-num", _format_xmltv_ns(airing, title), system="xmltv_ns")
    _add_text_element(programme, "episode-num", _format_onscreen(airing), system="onscreen")
    if airing.premiere is not None:
        SubElement(programme, "premiere" if airing.premiere else "previously-shown")


def _format_xmltv_ns(airing: Airing, title: Title) -> str:
    """Return the zero-based `season.episode/total.`, which cannot express a special or a range."""
    if airing.season == SPECIALS_SEASON or not (airing.season or airing.episode):
        return ""
    season = airing.season - 1 if airing.season else ""
    if not airing.episode:
        return f"{season}.."
    total = title.get_episode_count(airing.season) or 0
    return f"{season}.{airing.episode - 1}{f'/{total}' * (airing.episode <= total)}."


def _format_onscreen(airing: Airing) -> str:
    """Return `E7`, `S2E7`, `S2E7-E8` or `Special`."""
    if airing.episode is None:
        return "Special" * (airing.season == SPECIALS_SEASON)
    season = "" if airing.season is None else f"S{airing.season}"
    return f"{season}E{airing.episode}" + f"-E{airing.episode_to}" * bool(airing.episode_to)


def _add_text_element(parent: Element, tag: str, text: str, **attributes: str) -> None:
    if text:
        SubElement(parent, tag, attributes).text = _INVALID_XML_CHARACTERS.sub(" ", text)


def _split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _build_channel_id(name: str) -> str:
    """Return a DNS-style channel id, as XMLTV requires, using Punycode for non-ASCII names."""
    label = "-".join(re.findall(r"[^\W_]+", name.casefold())) or "channel"
    return f"{label if label.isascii() else 'xn--' + label.encode('punycode').decode()}.daypart"
