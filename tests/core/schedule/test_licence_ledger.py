import random
from datetime import date, timedelta

from history_builders import MONDAY, make_datetime

from daypart.core.schedule import licence_ledger
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.licence_ledger import LicenceLedger, create_transmission
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.plan import Airing


def compute_random_balances(seed):
    """Return the errors and the runs left of a film with random licences and airings."""
    rng, channel = random.Random(seed), Channel()

    def choose_day():
        return rng.choice([None, MONDAY + timedelta(rng.randrange(40))])

    licences = tuple(
        Licence(
            available_from=choose_day(),
            runs=rng.randint(1, 6),
            counted_from=choose_day(),
            free_repeat_days=rng.choice([None, 4]),
        )
        for _ in range(rng.randint(1, 3))
    )
    days = sorted(rng.sample(range(40), 14))
    airings = [Airing(make_datetime(day, "20:00"), 90, "Film", id=day + 1) for day in days]
    past = [
        create_transmission(airing, channel)._replace(is_planned=False, airing_id=None)
        for airing in airings[:10]
    ]
    catalogue = {"Film": Title("Film", 90, licences=licences)}
    ledger = LicenceLedger(catalogue, channel, airings[10:], {"Film": past})
    return ledger.get_errors("Film"), [b.runs_left for b in ledger.get_balances("Film")]


def test_skipping_the_history_before_a_titles_licences_changes_no_balance(monkeypatch):
    actual = list(map(compute_random_balances, range(200)))
    monkeypatch.setattr(licence_ledger, "_get_first_relevant_day", lambda _: date.min)
    assert actual == list(map(compute_random_balances, range(200)))
    assert sum(bool(errors) for errors, _ in actual) > 20
