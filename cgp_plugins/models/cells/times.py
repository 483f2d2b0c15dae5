"""Dates and times of day as people write them, and as the numbers that a program sees."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from .text import Conventions, distinct_texts, name_cells

DATE_ORDERS = ("dmy", "mdy", "ymd")
# With NumPy's code for each.
UNITS = {"years": "Y", "months": "M", "days": "D", "hours": "h", "minutes": "m", "seconds": "s"}
MIDNIGHT = "00:00"
"""The origin of times that have no date."""

_CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)? ?(?:([ap])\.?m\.?)?"
_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(.*?)"
    rf"(?:(?:^|,? |t|_){_CLOCK} ?(?:z|utc|gmt)?(?:([+-]\d\d):?(\d\d)?)?)?"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY, _SHORT_YEAR, _YEAR = r"(\d\d?)(?:st|nd|rd|th|\.)?", r"(\d\d)", r"([12]\d{3})"
_RECENT_YEAR, _MM = r"((?:19|20)\d\d)", r"(0[1-9]|1[0-2])"
# Each spelling, with what its parts are. Where that is in doubt, there is one for each order.
_SPELLINGS: list[tuple[str, str | dict[str, str]]] = [
    (rf"{_YEAR}[-/.](\d\d?)[-/.](\d\d?)", "%Y %m %d"),
    (rf"{_RECENT_YEAR}{_MM}(\d\d)", "%Y %m %d"),
    (rf"(\d\d?)\. ?(\d\d?)\. ?{_YEAR}", {"": "%d %m %Y", "mdy": "%m %d %Y"}),
    (rf"(\d\d)\.(\d\d)\.{_SHORT_YEAR}", {"": "%d %m %y", "mdy": "%m %d %y", "ymd": "%y %m %d"}),
    (rf"(\d\d?)[-/](\d\d?)[-/]{_YEAR}", {"dmy": "%d %m %Y", "mdy": "%m %d %Y"}),
    (rf"(\d\d?)/(\d\d?)/{_SHORT_YEAR}", {"dmy": "%d %m %y", "mdy": "%m %d %y"}),
    (r"(\d\d)-(\d\d)-(\d\d)", {"dmy": "%d %m %y", "mdy": "%m %d %y", "ymd": "%y %m %d"}),
    (rf"{_DAY}[-/ ]?{_MONTH}[-/, ]*{_YEAR}", "%d %b %Y"),
    (rf"{_DAY}[-/ ]?{_MONTH}[-/ ]?{_SHORT_YEAR}", "%d %b %y"),
    (rf"{_MONTH}[-/ ]{_DAY}[-/, ]+{_YEAR}", "%b %d %Y"),
    (rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}", "%Y %b %d"),
    (rf"{_MONTH}[-/, ]*{_YEAR}", "%b %Y"),
    (rf"{_MONTH}(?:-| ?'){_SHORT_YEAR}", "%b %y"),
    (rf"{_YEAR}[-/ ]{_MONTH}", "%Y %b"),
    (rf"{_RECENT_YEAR}[-/m](\d\d?)", "%Y %m"),
    (rf"{_RECENT_YEAR}\.?{_MM}", "%Y %m"),
    (rf"(\d\d?)[-/.]{_RECENT_YEAR}", "%m %Y"),
    (rf"{_YEAR}[-/ ]?q([1-4])", "%Y Q"),
    (rf"q([1-4])[-/ ]?{_YEAR}", "Q %Y"),
    (rf"{_YEAR}-?w(\d\d)", "%G %V"),
]
_YEARLESS = re.compile(
    rf"{_DAY}[-/ ]{_MONTH}|{_MONTH} {_DAY}|\d\d/\d\d|{_DAY} \w{{3,9}}\.? {_YEAR}"
)


def _date(parts: tuple[str, ...], format: str) -> datetime:
    named = dict(zip(format.split(), parts, strict=True))
    if "Q" in named:
        named["%m"] = str(3 * int(named.pop("Q")) - 2)
    if "%V" in named:
        named["%u"] = "1"
    if 40 <= int(named.get("%y", 0)) <= 68:  # Python would take these for the future.
        raise ValueError
    return datetime.strptime(" ".join(named.values()), " ".join(named))


@lru_cache(maxsize=4096)
def _dates(text: str) -> dict[str, datetime]:
    """Return what a date is in each order that can explain it. The order "" is its usual one."""
    readings = {}
    for pattern, formats in _SPELLINGS:
        if match := re.fullmatch(pattern, text):
            for order, format in ({"": formats} if isinstance(formats, str) else formats).items():
                with suppress(ValueError):
                    readings[order] = _date(match.groups(), format)
            break
    return readings


def _split(text: str) -> tuple[str, float | None]:
    """Return the text of the date, and the seconds since its midnight in UTC, if there are any."""
    match = _TIME.fullmatch(text.lower())
    assert match
    date, hours, minutes, seconds, fraction, half, zone_hours, zone_minutes = match.groups()
    if hours is None:
        return date, None
    if fraction and seconds is None:  # A stopwatch's 1:23.4
        hours, minutes, seconds = "0", hours, minutes
    hour = int(hours) % 12 + (12 if half == "p" else 0) if half else int(hours)
    total = 3600 * hour + 60 * int(minutes) + int(seconds or 0)
    if zone_hours:
        total -= 3600 * int(zone_hours) + 60 * int(zone_hours[0] + (zone_minutes or "0"))
    if days := re.fullmatch(r"(\d{1,5}) days?", date):  # A duration, as Python writes it.
        date, total = "", total + 86400 * int(days[1])
    return date, total + float((fraction or "0").replace(",", "."))


def seems_time(text: str) -> bool:
    """Whether a cell looks like a date or a time, even one that cannot be read."""
    if len(text) > 60 or not re.search(r"\d", text):
        return False
    date, seconds = _split(text)
    if not date:
        return seconds is not None
    return bool(_YEARLESS.fullmatch(date)) or any(
        re.fullmatch(pattern, date) and (_dates(date) or not date.replace(".", "").isdigit())
        for pattern, _ in _SPELLINGS
    )


def as_times(
    cells: pd.Series, name: str, conventions: Conventions
) -> tuple[NDArray[Any], str | None]:
    """Return datetime64, or for times without a date timedelta64, and the order of the dates."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    elif cells.dtype.kind == "O" and cells.iloc[:1].astype(str).str.match(r"\d{4}-\d\d-\d\d").all():
        with suppress(ValueError, TypeError):  # This is quick, and the rest says what is wrong.
            cells = pd.to_datetime(cells, format="ISO8601", utc=True)
    if cells.dtype.kind in "mM":
        return cells.to_numpy(f"{cells.dtype.kind}8[us]"), None
    codes, texts = distinct_texts(cells)
    parts = {text: _split(text) for text in texts if not conventions.is_gap(text)}
    has_dates = any(date for date, _ in parts.values())
    readings = {text: _dates(date) for text, (date, _) in parts.items() if has_dates}
    if unread := [text for text in readings if not readings[text]]:
        raise InputError(
            f"Column {name!r} has dates that cannot be read: {name_cells(codes, texts, unread)}. "
            "Write them as 2020-12-31, with the whole year."
        )
    order = _order(readings, name, conventions.date_order)
    seconds = [(parts[text][1] or 0) if text in parts else np.nan for text in texts]
    times: NDArray[Any] = pd.to_timedelta(seconds, unit="s").round("us").to_numpy("m8[us]")
    if has_dates:
        dates = [_in_order(readings.get(text, {}), order) for text in texts]
        times = np.array(dates, "M8[us]") + times
    return times[codes], order


def _in_order(readings: dict[str, datetime], order: str | None) -> datetime | None:
    return readings.get(order or "", readings.get(""))


def _order(
    readings: dict[str, dict[str, datetime]], name: str, preferred: str | None
) -> str | None:
    """Return the one order that explains all the dates, or None if they need none."""
    if not preferred and all("" in each for each in readings.values()):
        return None
    orders = [o for o in DATE_ORDERS if all(_in_order(each, o) for each in readings.values())]
    if preferred in orders:
        return preferred
    for text, each in readings.items():
        if len({_in_order(each, order) for order in orders}) > 1:
            raise InputError(
                f"{text!r} in column {name!r} could have the day or the month first. Say which "
                f"with --date-order {' or '.join(orders)}, or write the dates as 2020-12-31."
            )
    if not orders:
        raise InputError(
            f"Column {name!r} has the day first in some dates, and the month in others."
        )
    return orders[0]


def origin_and_unit(times: NDArray[Any]) -> tuple[str, str]:
    """Choose a unit in which the times are plain numbers, and count from the earliest."""
    times = times[~np.isnat(times)]
    if times.dtype.kind == "m":
        has_hours = times.max() >= np.timedelta64(1, "h")
        return MIDNIGHT, "hours" if has_hours else "minutes"
    span = times.max() - times.min()

    def fits(code: str) -> bool:
        is_whole = (times == times.astype(f"M8[{code}]")).all()
        return bool(is_whole or (code not in "YM" and span.astype(f"m8[{code}]").astype(int) >= 3))

    unit = next((unit for unit, code in UNITS.items() if fits(code)), "seconds")
    code = UNITS[unit]
    origin = times.min().astype(f"M8[{code}]")
    return str(origin.astype("M8[D]" if code in "YMD" else "M8[s]")), unit


def since(times: NDArray[Any], origin: str, unit: str, name: str) -> NDArray[np.float64]:
    """Return a column's times as a program sees them."""
    if np.isnat(times).all():
        return np.full(len(times), np.nan)
    if (times.dtype.kind == "m") != (origin == MIDNIGHT):
        wanted = "times without a date" if origin == MIDNIGHT else "dates"
        raise InputError(f"Column {name!r} must hold {wanted}, as it did in training.")
    return elapsed(times, origin, UNITS[unit])


def elapsed(times: np.ndarray, origin: str, code: str) -> np.ndarray:
    """Count the units since the origin. A part of a month is a share of that month's length."""
    if times.dtype.kind == "m":
        times, origin = np.datetime64("1970-01-01") + times, "1970-01-01"
    whole = times.astype(f"M8[{code}]")
    begin, end = whole.astype("M8[us]"), (whole + 1).astype("M8[us]")
    first = np.datetime64(origin).astype(f"M8[{code}]")
    return (whole - first).astype(float) + (times - begin) / (end - begin)
