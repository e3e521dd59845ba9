"""Dates as people write them, reduced to a decade, year, month, week or day.

A value is read only if all of it fits one of the forms here. Nothing is guessed: where the order of day,
month and year matters, the whole column or the user must settle it.
"""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import NamedTuple

from dateutil.parser import parserinfo

from lda_cli.errors import LdaError

ORDERS = ("dmy", "mdy", "ymd")
FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
ENGLISH = parserinfo()  # for its names of months and weekdays; its parser guesses
FIRST_SHORT_YEAR = 1930  # two digits mean one of the 100 years from this, as in Excel, whatever today's date is
SEASONS = ("spring", "summer", "autumn", "fall", "winter", "q1", "q2", "q3", "q4")
FILLERS = ("st", "nd", "rd", "th", "of", "at", "on", "to", "the")

AM_PM = r"\s*[ap]\.?m\b\.?"
ZONE_NAME = r"(?-i:(?!JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[A-Z]{1,5})(?![a-z/])"
ZONE = rf"\s*(?:{ZONE_NAME})?\s*(?:[+-]\d\d:?\d\d\b|[+-]\d\d$)?\s*(?:\(.*\)|\[.*\]|[a-z]+/[\w/]+$)?"
# With colons, a time of day can be told from a date wherever it stands. In other spellings it must follow the date.
CLOCK = re.compile(
    rf"(?:(?<=\d)T|(?<=\d{{4}}):|(?<![\d:]))\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?(?:{AM_PM})?|{AM_PM})(?!\d){ZONE}", re.I
)
OTHER_CLOCK = re.compile(
    rf"(?:T|_|-|,?\s+)(?:at )?(?:\d\d?([.h_-])\d\d(?:\1\d\d(?:[.,]\d+)?)?|\d{{4}}|\d{{6}}(?:\.\d+)?){ZONE}", re.I
)
DOTTED_CLOCK_AT_END = re.compile(rf"(?<=\d)\s+(?:at )?\d\d?[.h]\d\d(?:\.\d\d)?(?:{AM_PM})?$", re.I)
THREE_NUMBERS = re.compile(r"(\d{4}|\d\d?)([-/._ ]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?!\d)\.?(?P<rest>.*)")
YEAR = r"(1[5-9]\d\d|20\d\d)"
MONTH = r"(0[1-9]|1[0-2])"
DIGITS_ONLY = re.compile(rf"{YEAR}{MONTH}([0-3]\d)(?P<rest>\D.*|)")
TIME_RUN_ON = re.compile(rf"^((?:19|20)\d\d{MONTH}[0-3]\d)(?:\d\d){{1,3}}$")  # with an earlier year, it is Unix time
YEAR_LAST_RUN_ON = re.compile(r"[0-3]\d[0-3]\d(?:19|20)\d\d[0-2]\d[0-5]\d")  # could be Unix time in the 1970s
YEAR_MONTH = re.compile(rf"{YEAR}(?:[-/M](\d\d?)|\.?{MONTH})")
MONTH_YEAR = re.compile(rf"(\d\d?)[-/.]{YEAR}")
UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")  # in seconds or milliseconds
SHORT_WITH_NAME = re.compile(r"(\d\d?)[-/. ]*[a-z]+[-/., ']*(\d\d)|[a-z]+\.? (\d\d?)(?:st|nd|rd|th)?, ?'?(\d\d)", re.I)

Refuse = Callable[[str, str], LdaError]  # from a value and what is wrong with it


class Date(NamedTuple):
    year: int
    month: int | None = None
    day: int | None = None


def _full_year(year: str) -> int:
    return int(year) if len(year) > 2 else FIRST_SHORT_YEAR + (int(year) - FIRST_SHORT_YEAR) % 100


def _only(values: list[int]) -> int | None:
    return values[0] if len(set(values)) == 1 else None


def _is_weekday(word: str) -> bool:
    return ENGLISH.weekday(word) is not None or word.lower() in ("tues", "thur", "thurs")


def _bare(value: str) -> str:
    """Without its time of day, weekday, and what spreadsheets and cameras add."""
    value = re.sub(r"^(\d+)\.0$", r"\1", value)  # from a column that became floats
    value = re.sub(r"^(\d{4}):(\d\d):(\d\d)", r"\1-\2-\3", value)
    value = TIME_RUN_ON.sub(r"\1", value)
    value = CLOCK.sub(" ", value)
    value = re.sub(r"(?<=\d)\s*[年月日]\s*", "-", value)
    value = re.sub(r"[a-zA-Z]{3,}\.?", lambda word: "" if _is_weekday(word[0].rstrip(".")) else word[0], value)
    return re.sub(r"(?:[-,@ ]|\bat\b)+$", "", value.lstrip(", "))


def _require_only_a_time(rest: str) -> None:
    if rest and not OTHER_CLOCK.fullmatch(rest) and not re.fullmatch(ZONE, rest):
        raise ValueError(rest)


def _from_three_numbers(found: re.Match[str], order: str) -> Date:
    _require_only_a_time(found["rest"])
    numbers = found.group(1, 3, 4)
    parts = dict(zip("ymd" if len(numbers[0]) == 4 else order, numbers, strict=True))
    if len(parts["y"]) == 1 or len(parts["d"]) == 4:
        raise ValueError(found[0])
    return Date(_full_year(parts["y"]), int(parts["m"]), int(parts["d"]))


def _from_names(text: str, year_first: bool) -> Date:
    """With an English month or season. A range such as 5-7 June 2019 gives as much as both its ends share."""
    text = DOTTED_CLOCK_AT_END.sub("", text)
    tokens = re.findall(r"q[1-4]|\d+|[^\W\d_]+", text.lower())
    words = [token for token in tokens if not token.isdigit() and token not in FILLERS]
    months = [month for month in map(ENGLISH.month, words) if month]
    if not words or not all(ENGLISH.month(word) or word in SEASONS for word in words) or months != sorted(months):
        raise ValueError(text)
    if len(months) == 1 and (found := SHORT_WITH_NAME.fullmatch(text)):
        day, year = filter(None, found.groups())
        if year_first:
            day, year = year, day
        return Date(_full_year(year), months[0], int(day))
    years = [int(token) for token in tokens if token.isdigit() and len(token) == 4]
    days = [int(token) for token in tokens if token.isdigit() and len(token) != 4]
    only_year = _only(years)
    if only_year is None or len(days) > (2 if months else 0) or not all(1 <= day <= 31 for day in days):
        raise ValueError(text)
    month = _only(months) if len(months) == len(words) else None
    return Date(only_year, month, _only(days) if month else None)


def _parse(text: str, order: str, year_first: bool) -> Date:
    if re.fullmatch(r"\d{3,4}", text):
        return Date(int(text))
    if found := THREE_NUMBERS.fullmatch(text):
        return _from_three_numbers(found, order)
    if found := DIGITS_ONLY.fullmatch(text):
        _require_only_a_time(found["rest"])
        return Date(*map(int, found.group(1, 2, 3)))
    if found := YEAR_MONTH.fullmatch(text):
        return Date(int(found[1]), int(found[2] or found[3]))
    if found := MONTH_YEAR.fullmatch(text):
        return Date(int(found[2]), int(found[1]))
    if UNIX_TIME.fullmatch(text) and not YEAR_LAST_RUN_ON.fullmatch(text):
        moment = datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        return Date(moment.year, moment.month, moment.day)
    return _from_names(text, year_first)


def _readings(text: str, orders: tuple[str, ...]) -> dict[str, Date]:
    """The date that a bare value is, for each order in which it is one."""
    readings = {}
    for order in orders:
        try:
            year, month, day = _parse(text, order, year_first=orders == ("ymd",))
            date(year, 1 if month is None else month, 1 if day is None else day)
        except ValueError, OverflowError:
            continue
        readings[order] = Date(year, month, day)
    return readings


def _spell(found: Date, period: str) -> str | None:
    """So that it sorts by time. None if the date is not that precise."""
    if period == "week":
        week = date(found.year, found.month, found.day).isocalendar() if found.month and found.day else None
        return f"{week.year:04}-W{week.week:02}" if week else None
    year = found.year - found.year % 10 if period == "decade" else found.year
    finer = {"month": [found.month], "day": [found.month, found.day]}.get(period, [])
    return None if None in finer else "-".join([f"{year:04}", *(f"{part:02}" for part in finer)])


def _possible_orders(readings: dict[str, dict[str, Date]], refuse: Refuse) -> list[str]:
    """Those that fit the whole column."""
    possible = list(ORDERS)
    narrowed_by = ""
    for value, of_order in readings.items():
        if not of_order:
            raise refuse(value, "is not a date that lda can read. 2024-03-31 always works.")
        left = [order for order in possible if order in of_order]
        if not left:
            here = FIRST[next(iter(of_order))]
            raise refuse(value, f"has the {here} first, but '{narrowed_by}' has the {FIRST[possible[0]]} first.")
        if left != possible:
            possible = left
            narrowed_by = value
    return possible


def _require_one_century(years: dict[str, int], refuse: Refuse) -> None:
    """Refuse two-digit years that include both 29 and 30, which would be read as 99 years apart."""
    first, last = FIRST_SHORT_YEAR, FIRST_SHORT_YEAR + 99
    short = {year: value for value, year in years.items() if year in (first, last) and str(year) not in value}
    if len(short) == 2:
        raise refuse(short[first], f"would be in {first}, but '{short[last]}' in {last}. Write years with four digits.")


class Periods(NamedTuple):
    of_value: dict[str, str]
    order: str | None  # if the values, or the user, have settled it


def periods(values: list[str], period: str, order: str | None, refuse: Refuse) -> Periods:
    bare = {value: _bare(value) for value in values}  # far fewer, where the values are timestamps
    of_text = {text: _readings(text, (order,) if order else ORDERS) for text in set(bare.values())}
    readings = {value: of_text[text] for value, text in bare.items()}
    orders = _possible_orders(readings, refuse)
    spelt = {text: {_spell(of_order[order], period) for order in orders} for text, of_order in of_text.items()}
    result = {}
    for value, text in bare.items():
        if len(spelt[text]) > 1:
            doubt = "the year first or last" if "ymd" in orders else "the day or the month first"
            raise refuse(value, f"could have {doubt}. Say which with --date-order {' or '.join(orders)}.")
        (name,) = spelt[text]
        if name is None:
            raise refuse(value, f"does not give the {period}.")
        result[value] = name
    _require_one_century({value: of_order[orders[0]].year for value, of_order in readings.items()}, refuse)
    return Periods(result, orders[0] if len(orders) == 1 else None)
