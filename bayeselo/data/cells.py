"""Numbers and labels as people type them. Each parser raises a ValueError that completes "'cell' ..."."""

import html
import math
import re
import unicodedata

from bayeselo.data.sheets import is_blank

TRUE_WORDS = ["true", "yes", "y", "1"]
POPULATIONS = {"lv": "lv", "likely": "lv", "rv": "rv", "registered": "rv", "v": "v", "voters": "v"}
POPULATIONS |= {"a": "a", "adult": "a", "adults": "a", "all": "a", "lvs": "lv", "rvs": "rv"}
SUBGROUP = re.compile(r"democrat|republican|independent|^(lv|rv|a|v)-\w+$", re.IGNORECASE)
WHOLE_SAMPLE_WORDS = {"all", "total", "overall", "topline", "everyone", "full", "sample", "weighted", "respondents"}
WHOLE_SAMPLE_WORDS |= {"national", "nationwide", "us", "u", "s", "general", "population", "public", "polls", "parties"}
WHOLE_SAMPLE_WORDS |= {"americans", "citizens", "residents", "18", "voter", *POPULATIONS}
MODES = {"ivr|automated": "automated phone", "phone": "live phone", "text|sms": "text", "mail-|^mail": "mail"}
MODES |= {"online|internet|web|panel|email": "online"}
SPONSORS = {"d": "D", "dem": "D", "democrat": "D", "democratic": "D", "r": "R", "rep": "R", "republican": "R"}
SPONSORS |= {"gop": "R"}
PARTY_TAG = re.compile(r" ?\((D|R|(?i:dem|rep|gop|democrat|democratic|republican))(?: ?[-–][^()]*)?\)")
POPULATION_TAG = re.compile(r" ?\((lv|rv|likely voters|registered voters|adults)\)", re.IGNORECASE)


def number(cell: str) -> float:
    """A decimal number, with a point or a comma."""
    if is_blank(cell):
        return math.nan
    plain = cell.replace(",", ".").replace("−", "-").removeprefix("'")
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", plain):
        raise ValueError("is not a number")
    return float(plain)


def percent(cell: str) -> float:
    """A number from 0 to 100, with or without its sign."""
    value = number(cell.rstrip("% "))
    if value < 0 or value > 100:
        raise ValueError("is not a share between 0 and 100")
    return value


def count(cell: str) -> float:
    """A count, in which groups of three digits after a comma, point or space are thousands."""
    grouped = re.fullmatch(r"([1-9]\d{0,2}(?:([,.' ’])\d{3})(?:\2\d{3})*)([.,]\d{1,2})?", cell)
    value = number(re.sub(r"\D", "", grouped[1]) + (grouped[3] or "") if grouped else cell)
    if value < 0:
        raise ValueError("is a negative count")
    return value


def sample(cell: str) -> tuple[float, str]:
    """The size and population in "1,840 LV"."""
    size, people = re.fullmatch(r"(?:[nN] ?= ?|~)?(.*?) ?[(\[]?([A-Za-z ]*)[)\]]?", cell).groups()  # type: ignore[union-attr]
    if is_blank(cell):
        return math.nan, ""
    if people and people.casefold().split()[0] not in {*POPULATIONS, "respondents"}:
        raise ValueError("is not a sample size")
    value = count(size)
    if value < 10 or value > 10_000_000:
        raise ValueError("is not a sample size between 10 and 10,000,000")
    return value, POPULATIONS.get(people.casefold().partition(" ")[0], "")


def population(cell: str) -> str:
    text = "" if is_blank(cell) else cell.casefold()
    return POPULATIONS.get(re.split(r"[ _.]|-voters", text.strip("()[]"))[0], text)


def is_whole_sample(cell: str) -> bool:
    """Whether a cell under a subgroup column stands for everyone who was asked: "All", "LV" or a blank."""
    return is_blank(cell) or WHOLE_SAMPLE_WORDS.issuperset(re.findall(r"[^\W_]+", cell.casefold()))


def mode(cell: str) -> str:
    """A family of methods, "mixed" for several, or the user's own label."""
    parts = [] if is_blank(cell) else cell.casefold().split("/")
    families = {next((name for sign, name in MODES.items() if re.search(sign, part)), part) for part in parts}
    return "mixed" if len(families) > 1 else next(iter(families), "")


def sponsor(cell: str) -> str:
    return SPONSORS.get(cell.casefold().strip("()."), "")


def party_in(label: str) -> str:
    """The party in "Hazel (D)", "Rowan (R-OH)" or "Ada Hazel Democratic"."""
    found = re.search(PARTY_TAG.pattern, label, re.IGNORECASE) or re.search(r"\w ?(Democratic|Republican)$", label)
    return sponsor(found[1]) if found else ""


def pollster(cell: str) -> tuple[str, str]:
    """The firm and the sponsoring party in "PPP (D)" or "PPP (D-Client)". A team from both parties has no sponsor."""
    if is_blank(cell):
        return "", ""
    name = POPULATION_TAG.sub("", html.unescape(cell).rstrip("* "))
    parties = {sponsor(tag) for tag in PARTY_TAG.findall(name)}
    return PARTY_TAG.sub("", name).strip() or name, parties.pop() if len(parties) == 1 else ""


def tagged_population(cell: str) -> str:
    """The population in "Acme (LV)"."""
    found = POPULATION_TAG.search(cell)
    return population(found[1]) if found else ""


def fold_text(text: str) -> str:
    """Return `text` in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))


def firm_key(name: str) -> str:
    """The same for "Atlas Intel" and "AtlasIntel"."""
    return re.sub(r"[\W_]", "", fold_text(name)) or name
