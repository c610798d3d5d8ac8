"""A minute-by-minute rule checker that shares no code with the product's checker or planner."""

from collections import Counter, defaultdict
from datetime import datetime, time, timedelta
from itertools import pairwise

MINUTE = timedelta(minutes=1)
CERTIFICATE_AGES = {"U": 0, "12A": 12, "MA15+": 15, "-16": 16, "FSK 16": 16, "TV-MA": 17, "18": 18}


def list_minutes(airing):
    return [airing.start + n * MINUTE for n in range(airing.minutes)]


def get_minute_of_day(timestamp):
    return timestamp.hour * 60 + timestamp.minute


def is_in_window(minute, start, end):
    return start <= minute < end if start < end else minute >= start or minute < end


class ReferenceChecker:
    def __init__(self, problem):
        self.problem, self.rules, self.titles = problem, problem.rules, problem.catalogue
        spans = problem.channel.measured
        self.measured = {minute % 10080 for low, high in spans for minute in range(low, high)}

    def get_day(self, timestamp):
        return (timestamp - self.problem.channel.clock.day_start * MINUTE).date()

    def get_week_index(self, airing):
        return (self.get_day(airing.start) - self.problem.week).days // 7

    def find_placement_violations(self, airing):
        """Return the names of the rules that `airing` breaks in isolation."""
        title, day = self.titles[airing.title], self.get_day(airing.start)
        windows = [
            (w.hours.start, w.hours.end) for w in self.rules.watersheds if w.genre == title.genre
        ]
        if title.terms[0].earliest is not None:
            windows.append((title.terms[0].earliest, title.terms[0].latest))
        hours_by_age = {int(w.certificate): w.hours for w in self.rules.certificate_watersheds}
        for age in range(CERTIFICATE_AGES.get(title.certificate, 0), 0, -1):
            if hours := hours_by_age.get(age):
                windows.append((hours.start, hours.end))
                break
        if hours := self.rules.get_title_rule(title.name).hours:
            windows.append((hours.start, hours.end))
        occupied_minutes = [
            (get_minute_of_day(airing.start) + n) % 1440 for n in range(airing.minutes)
        ]
        checks = {
            "not bought": title.source == "candidate",
            "rights": not (title.terms[0].available_from or day)
            <= day
            <= (title.terms[0].available_to or day),
            "too short": title.source == "catalogue" and airing.minutes < title.minutes,
            "hours": any(
                not is_in_window(minute, *window)
                for window in windows
                for minute in occupied_minutes
            ),
            "junction": any(
                junction.minute in occupied_minutes[1:] and day.weekday() in junction.days
                for junction in self.rules.junctions
            ),
            "no such episode": (airing.episode or 0) > (title.episodes or 10**6),
        }
        return [name for name, is_violated in checks.items() if is_violated]

    def find_violations(self, plan):
        """Return (rule name, airing) for each violation in all weeks of `plan`."""
        titled_airings = [airing for airing in plan.airings if airing.title]
        violations = [
            (rule, airing)
            for airing in titled_airings
            for rule in self.find_placement_violations(airing)
        ]
        violations += [("overlap", b) for a, b in pairwise(plan.airings) if b.start < a.end]
        violations += [("rest", airing) for airing in self.find_unrested_airings(titled_airings)]
        used, latest, premieres = Counter(), {}, {}
        for a in titled_airings:
            if a.premiere and a.episode:
                premieres.setdefault((a.title, a.episode), a)
        for a in titled_airings:
            rule = self.rules.get_title_rule(a.title)
            for name, key, limit in (
                ("runs", None, self.titles[a.title].terms[0].runs),
                ("per week", self.get_week_index(a), rule.per_week),
                ("per day", self.get_day(a.start), rule.per_day),
            ):
                used[a.title, key] += 1
                if limit is not None and used[a.title, key] > limit:
                    violations.append((name, a))
            if a.episode and a.lag is None:
                if a.episode != latest.get(a.title, self.titles[a.title].next_episode - 1) + 1:
                    violations.append(("episode order", a))
                latest[a.title] = a.episode
            first = premieres.get((a.title, a.episode), a)
            if first is not a and a.start < first.end + self.rules.repeat_gap * MINUTE:
                violations.append(("repeat", a))
        return violations

    def find_unrested_airings(self, airings):
        """Yield each airing of a licensed feature, or run-limited single, that is too soon."""
        for name, title in self.titles.items():
            rule = self.rules.get_title_rule(name)
            own = [airing for airing in airings if airing.title == name]
            is_single = not title.is_numbered and (rule.per_week, rule.per_day) == (None, None)
            if title.licences and (title.minutes >= 70 or title.has_run_limit) and is_single:
                for first, second in pairwise(own):
                    gap = self.get_day(second.start) - self.get_day(first.start)
                    if gap.days < self.rules.rest_days and not second.live:
                        yield second

    def find_weekly_violations(self, plan, week=0):
        """Return the amount by which each violated weekly rule is exceeded, keyed by rule."""
        titled_airings = [a for a in plan.airings if a.title and self.get_week_index(a) == week]
        excess = {}
        if self.rules.budget is not None:
            excess["budget"] = (
                sum(self.titles[a.title].cost or 0 for a in titled_airings) - self.rules.budget
            )
        for quota in self.rules.quotas:
            hours = next((p.hours for p in self.rules.dayparts if p.name == quota.daypart), None)
            inside = [not hours or is_in_window(m, hours.start, hours.end) for m in range(1440)]
            measured_minutes = sum(inside[minute % 1440] for minute in self.measured)
            genre_minutes = sum(
                inside[(get_minute_of_day(a.start) + n) % 1440]
                for a in titled_airings
                if self.titles[a.title].genre == quota.genre
                for n in range(a.minutes)
            )
            excess[str(quota)] = max(
                measured_minutes * quota.min_percent / 100 - genre_minutes,
                genre_minutes - measured_minutes * quota.max_percent / 100,
            )
        return {rule: amount for rule, amount in excess.items() if amount > 1e-6}

    def is_pinned(self, airing):
        """Return whether the planner is forbidden to change `airing`."""
        spans = self.problem.scope.spans
        outside = spans and not any(
            low <= airing.start and airing.end <= high for low, high in spans
        )
        return airing.locked or airing.live or self.problem.scope.gaps_only or outside

    def find_forbidden_changes(self, plan, weeks=1):
        """Return the differences between `plan` and the original that the planner may not make."""
        before, violations = self.problem.plan, []
        old_airings = {airing.id: airing for airing in before.airings}
        new_airings = {airing.id: airing for airing in plan.airings}

        def get_slot(airing):
            return airing and (airing.start, airing.minutes, airing.run or airing.title)

        violating_ids = {airing.id for _, airing in self.find_violations(before)}
        violating_runs = {
            old_airings[airing_id].run
            for airing_id in violating_ids
            if old_airings[airing_id].lag is None
        }
        violating_ids |= {
            a.id for a in before.airings if a.lag is not None and a.run in violating_runs
        }
        changed_minutes = Counter()
        for airing_id, old in old_airings.items():
            if old.title and get_slot(old) != get_slot(new_airings.get(airing_id)):
                if (
                    self.is_pinned(old)
                    if self.get_week_index(old) < weeks
                    else old.locked or old.live
                ):
                    violations.append(("held", old))
                if airing_id not in violating_ids:
                    changed_minutes[self.get_week_index(old)] += old.minutes
                    hold = self.rules.get_title_rule(old.title).hold
                    if hold == "fixed" or (hold == "on air" and airing_id not in new_airings):
                        violations.append((hold, old))
        if changed_minutes[0] > len(self.measured) * self.rules.max_change / 100:
            violations.append(("change cap", changed_minutes[0]))
        starts = defaultdict(set)
        for airing_id, new in new_airings.items():
            if new.title and get_slot(new) != get_slot(old_airings.get(airing_id)):
                monday = datetime.combine(self.get_day(new.start), time()) - timedelta(
                    self.get_day(new.start).weekday()
                )
                first = (new.start - monday) // MINUTE
                is_measured = [(first + n) % 10080 in self.measured for n in range(new.minutes)]
                # Only a title that starts in open time may run on, by at most three times that.
                is_overrun = 4 * sum(is_measured) >= new.minutes and not any(
                    old.title and old.start <= new.start < old.end and old.id not in violating_ids
                    for old in before.airings
                )
                if not (all(is_measured) or (is_measured[0] and is_overrun)):
                    violations.append(("unmeasured", new))
                if airing_id not in old_airings and self.titles[new.title].source != "catalogue":
                    violations.append(("no rights", new))
                if (
                    self.get_week_index(new) == 0
                    and not self.problem.scope.gaps_only
                    and self.is_pinned(new)
                ):
                    violations.append(("scope", new))
            # Episodes that air back to back have one start time.
            is_stacked = any((a.run, a.end) == (new.run, new.start) for a in plan.airings)
            if new.run and new.title and self.get_week_index(new) == 0 and not is_stacked:
                starts[new.run, new.lag].add(
                    (
                        get_minute_of_day(new.start),
                        airing_id in violating_ids or self.is_pinned(new),
                    )
                )
        # A strip's start time may differ only on days that are pinned or had a violation.
        strip_starts = {
            run: {minute for minute, is_exempt in times if not is_exempt}
            for run, times in starts.items()
        }
        return violations + [
            ("unsteady", run) for run, times in strip_starts.items() if len(times) > 1
        ]
