"""Numbers as a reader should see them."""

from collections.abc import Iterable, Sequence
from datetime import date

MAX_LISTED = 5


def percent(chance: float) -> str:
    """A whole percent that never claims certainty."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def margin(share: float) -> str:
    """A Democratic two-party share as a lead in points."""
    lead = round(200 * share - 100, 1)
    return "even" if lead == 0 else f"{'D' if lead > 0 else 'R'}+{abs(lead):.1f}"


def level(interval: float) -> str:
    return f"{interval * 100:g}% interval"


def listed(value: object) -> str:
    """A setting, however nested, as a line of text."""
    if isinstance(value, dict):
        return ", ".join(
            f"{name} ({listed(each)})" if isinstance(each, dict) else f"{name} {listed(each)}"
            for name, each in value.items()
        )
    if isinstance(value, list | tuple):
        return ", ".join(map(listed, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def capitalised(text: str) -> str:
    """For the start of a sentence. The rest of the text keeps its case."""
    return text[:1].upper() + text[1:]


def counted(count: float, noun: str, plural: str = "") -> str:
    """Such as "1 poll" and "2,400 polls"."""
    return f"{count:,.0f} {noun if round(count) == 1 else plural or noun + 's'}"


def joined(words: Iterable[str]) -> str:
    """Such as "Ohio, Iowa and Maine"."""
    *first, last = [*words] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def list_first_few(items: Sequence[str]) -> str:
    """Return the first MAX_LISTED `items` as the end of a sentence. The caller puts the rest in the notes."""
    text = "; ".join(items[:MAX_LISTED])
    if len(items) > MAX_LISTED:
        text += f"; and {len(items) - MAX_LISTED:,} more, in the notes"
    return text if text.endswith("?") else f"{text}."


def between(low: str, high: str) -> str:
    """A range whose ends are already in words. If they read the same, they are said once."""
    return low if low == high else f"{low} to {high}"


def chance_range(low: float, high: float) -> str:
    return between(percent(low), percent(high))


def lead_range(low: float, high: float) -> str:
    """From two shares."""
    return between(margin(low), margin(high))


def time_span(days: int) -> str:
    """In the unit that a reader would use, such as "3 weeks" or "22 months"."""
    unit, length = ("day", 1) if days < 21 else ("week", 7) if days < 70 else ("month", 30.44)
    return counted(round(days / length), unit)


def long_date(day: date | str) -> str:
    day = date.fromisoformat(day[:10]) if isinstance(day, str) else day
    return f"{day.day} {day:%B %Y}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def date_range(start: date, end: date) -> str:
    """Such as "2–5 Nov 2016", with the month and year said once where both ends share them."""
    if start == end:
        return short_date(end)
    if (start.year, start.month) == (end.year, end.month):
        return f"{start.day}–{short_date(end)}"
    return f"{short_date(start).removesuffix(f' {end.year}')} – {short_date(end)}"
