"""A constructor for titles that have one licence."""

from dataclasses import fields

from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import Licence


def create_title(*arguments, **keywords):
    """Return a `Title`. The keywords that are fields of `Licence` make its one licence."""
    terms = {f.name: keywords.pop(f.name) for f in fields(Licence) if f.name in keywords}
    return Title(*arguments, licences=(Licence(**terms),) if terms else (), **keywords)
