"""Whether a check is too old, or dated ahead."""

import calendar
import datetime

from checkreader.app.schema.countries import COUNTRIES

_MONTHS_VALID = 6  # for a check of no known country


def date_flags(date: datetime.date, today: datetime.date, country: str | None) -> list[str]:
    months_valid = COUNTRIES[country].months_valid if country else _MONTHS_VALID
    year, month = divmod(date.year * 12 + date.month - 1 + months_valid, 12)
    last_day = datetime.date(year, month + 1, min(date.day, calendar.monthrange(year, month + 1)[1]))
    return ["post_dated"] if date > today else ["stale_date"] if today > last_day else []
