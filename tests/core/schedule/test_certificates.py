import pytest
from random_channels import create_problem, make_datetime, plan_and_apply

from daypart.core.errors import DaypartError
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.certificates import find_certificate_hours, parse_minimum_age
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import (
    DEFAULT_CERTIFICATE_WATERSHEDS,
    CertificateWatershed,
    PlanningRules,
    TimeWindow,
    validate_rules,
)

SPELLINGS_BY_AGE = {
    None: ["", "Not Rated", "NR", "n/a", "2019"],
    0: ["U", "FSK 0", "TV-PG", "Tous publics"],
    7: ["TV-Y7-FV"],
    12: ["12A", "-12", "PG12", "輔12級"],
    13: ["PG-13", "R13"],
    15: ["15", "MA15+", "K-15"],
    16: ["-16", "−16", "FSK 16", "fsk16", "ab 16 Jahren", "16+", "16.0", "M/16", "１６"],
    17: ["TV-MA", "tv ma", "R", "Rated R", "NC-17", "UK:15 / US:R"],
    18: ["18", "R18", "VM18", "+18", "X", "限制級", "Keine Jugendfreigabe"],
}


@pytest.mark.parametrize("age", SPELLINGS_BY_AGE)
def test_national_spellings_give_their_age(age):
    spellings = SPELLINGS_BY_AGE[age]
    assert {text: parse_minimum_age(text) for text in spellings} == dict.fromkeys(spellings, age)


def test_exact_spelling_wins_and_otherwise_the_nearest_lower_age():
    custom = CertificateWatershed("tv-ma", TimeWindow(0, 300))
    watersheds = (*DEFAULT_CERTIFICATE_WATERSHEDS, CertificateWatershed("Late"), custom)
    hours = {
        text: str(find_certificate_hours(text, watersheds))
        for text in ("12", "FSK 16", "TV-MA", "21", "LATE", "Unrated")
    }
    assert list(hours.values()) == [
        "None",
        "22:00–05:30",
        "00:00–05:00",
        "23:00–05:30",
        "20:00–05:30",
        "None",
    ]


def test_certificate_is_flagged_by_default_and_the_planner_repairs_it():
    titles = [Title("Gore", 60, certificate="FSK 16"), Title("Picnic", 60, certificate="U")]
    airings = [Airing(make_datetime(0, 1260), 60, "Gore")]
    problem = create_problem(airings, titles, hours=(1260, 1380), days=[0])
    assert [p.text for p in problem.schedule_problems if p.breaks_rule] == [
        "Gore is certified FSK 16, so it may air only 22:00–05:30"
    ]
    _, plan = plan_and_apply(problem)
    assert [(a.start.hour, a.title) for a in plan.airings] == [(21, "Picnic"), (22, "Gore")]


@pytest.mark.parametrize(
    ("certificates", "message"), [([""], "needs a certificate"), (["R", "r"], "two watersheds")]
)
def test_malformed_table_is_refused(certificates, message):
    rules = PlanningRules(certificate_watersheds=tuple(map(CertificateWatershed, certificates)))
    with pytest.raises(DaypartError, match=message):
        validate_rules(rules)
