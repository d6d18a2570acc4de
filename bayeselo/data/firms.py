"""Telling when two names are one polling firm."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import pairwise

from bayeselo.data.cells import firm_key, fold_text
from bayeselo.data.layouts import FIRM_ABBREVIATIONS, FIRM_ENDINGS
from bayeselo.errors import BayeseloError

type Words = tuple[str, ...]

ENDINGS = sorted(FIRM_ENDINGS - {"center"})
# Words in brackets are a partner only if they end as a firm's name does, unlike "(online)" or "(2nd CD only)".
QUALIFIER = re.compile(rf"\((?![^()]*(?:{'|'.join(ENDINGS)})\))[^()]*\)", re.IGNORECASE)
# "for" introduces a sponsor only after such an ending, and so not in "Data for Progress".
SPONSOR_PREFIX = "|".join(f"(?<={ending}) (?:for|[-–]) " for ending in ENDINGS)
PARTNER_SEPARATOR = re.compile(rf"[/()]| on behalf of |{SPONSOR_PREFIX}", re.IGNORECASE)


def usual_names(names: Iterable[str]) -> dict[str, str]:
    """One name for each firm, whatever its punctuation, the order of its partners, or an ending left off."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(firm_key(name), []).append(name)
    partners = {key: max(map(_partners, alike), key=len) for key, alike in spellings.items()}
    short = _short_forms({partner for found in partners.values() for partner in found})
    firms: dict[frozenset[str], list[str]] = {}
    for key, alike in spellings.items():
        firms.setdefault(frozenset("".join(short[partner]) for partner in partners[key]), []).extend(alike)
    return {name: min(alike) for alike in firms.values() for name in alike}


def find_firms(names: Collection[str]) -> dict[str, str]:
    """Return the firm behind each of the distinct `names`: the partner that it shares with most other names.

    So "Alder/Daily Elm", "Alder (Oak Post)" and "Alder" are all Alder. A name that shares no partner is its own firm.
    """
    partners_by_name = {name: _split_partners(name) for name in names}
    spellings = usual_names({partner for partners in partners_by_name.values() for partner in partners})
    partners_by_name = {name: [spellings[each] for each in partners] for name, partners in partners_by_name.items()}
    name_counts = Counter(partner for partners in partners_by_name.values() for partner in set(partners))
    lone_names = {spellings[name]: name for name in names if name in spellings}
    firms = {}
    for name, partners in partners_by_name.items():
        firm = max(partners, key=lambda partner: (name_counts[partner], partner in lone_names))
        firms[name] = lone_names.get(firm, firm) if name_counts[firm] > 1 else name
    return firms


def _split_partners(name: str) -> list[str]:
    partners = PARTNER_SEPARATOR.split(QUALIFIER.sub("", name))
    return [partner.strip() for partner in partners if partner.strip()] or [name]


def partner_stems(name: str) -> list[str]:
    """What "Alder College" and "Daily Elm/Alder Poll" have in common, which is too little to make them one firm."""
    return sorted({"".join(_stem(partner)) for partner in _partners(name)})


def names_of_firm(firm: str, names: Collection[str]) -> set[str]:
    """Every one of the names that is this firm, alone or with partners."""
    usual = usual_names({firm, *names, *(partner for name in names for partner in name.split("/"))})
    wanted = {usual[firm]}
    found = {name for name in names if name and wanted & {usual[each] for each in (name, *name.split("/"))}}
    if not found:
        plain = {partner.strip().casefold(): partner.strip() for name in names for partner in name.split("/")}
        holding = sorted(key for key in plain if firm.casefold() in key)
        nearest = [plain[key] for key in dict.fromkeys([*holding, *get_close_matches(firm.casefold(), plain, 3, 0.3)])]
        hint = f" The nearest names are: {'; '.join(nearest[:5])}." if nearest else ""
        raise BayeseloError(f"No poll is by {firm!r}, so it cannot be excluded.{hint}")
    return found


def _partners(name: str) -> list[Words]:
    parts = (re.findall(r"[^\W_]+", part) for part in fold_text(name).split("/"))
    found = [tuple(FIRM_ABBREVIATIONS.get(word, word) for word in part if word not in ("the", "and")) for part in parts]
    return [words for words in found if words] or [(name,)]


def _stem(words: Words) -> Words:
    while len(words) > 1 and words[-1] in FIRM_ENDINGS:
        words = words[:-1]
    return words


def _short_forms(partners: set[Words]) -> dict[Words, Words]:
    """Alder is Alder College, unless there is also an Alder University: those two may be different firms."""
    families: dict[Words, list[Words]] = {}
    for words in sorted(partners):
        families.setdefault(_stem(words), []).append(words)
    short: dict[Words, Words] = {}
    for family in families.values():
        for at, words in enumerate(family):
            longer = [other for other in family[at:] if other[: len(words)] == words]
            if words not in short and all(after[: len(before)] == before for before, after in pairwise(longer)):
                short |= dict.fromkeys(longer, words)
    return {words: short.get(words, words) for words in partners}
