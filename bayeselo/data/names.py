"""Telling when two names are one candidate."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from bayeselo.data.cells import fold_text
from bayeselo.data.sheets import Sheet

SUFFIXES = {"jr", "sr", "ii", "iii", "d", "r"}
NEARLY = 0.8  # the likeness of two surnames, of which one may be a slip


def words_of(name: str) -> list[str]:
    """In speaking order, also from "Harris, Kamala"."""
    return re.findall(r"[^\W_]+", re.sub(r"^(\w+), (?!jr\b)(.+)", r"\2 \1", fold_text(name)))


def surname_of(name: str) -> str:
    return ([word for word in words_of(name) if word not in SUFFIXES] or words_of(name) or [name])[-1]


def _is_end_of(name: str, longer: str) -> bool:
    """As a surname of two words is: "Ocasio-Cortez", "Van Hollen"."""
    end, words = words_of(name), words_of(longer)
    return 1 < len(end) < len(words) and words[-len(end) :] == end


def could_be(name: str, known: str) -> bool:
    """Whether a name as typed can mean a known person: "Biden" and "Joseph R. Biden" can be Joe Biden."""
    given, theirs, surname = words_of(name), words_of(known), surname_of(known)
    if surname_of(name) != surname or not (given and theirs):
        return name == known
    if _is_end_of(name, known) or _is_end_of(known, name):
        return True
    their_child = "jr" in given and "jr" not in theirs and given[0] in (theirs[0], surname)
    return not their_child and (given[0] == surname or given[0][:2] == theirs[0][:2])


def same_person(one: str, other: str) -> bool:
    """A surname alone is anyone who has it."""
    if surname_of(one) in (fold_text(one), fold_text(other)):
        return surname_of(one) == surname_of(other)
    return could_be(one, other) and could_be(other, one)


def is_misspelling(name: str, known: str) -> bool:
    """Whether it would be that person, but for a slip in the surname."""
    typed, right = surname_of(name), surname_of(known)
    mended = " ".join(right if word == typed else word for word in words_of(name))
    return typed != right and SequenceMatcher(None, typed, right).ratio() >= NEARLY and could_be(mended, known)


def spellings_of(wanted: str, found: Iterable[str], sheet: Sheet) -> set[str]:
    """The names in a file that mean the wanted candidate."""
    surname, given = surname_of(wanted), words_of(wanted)
    full = {name: words_of(name) for name in found if surname_of(name) == surname}
    short = {name for name, words in full.items() if words[0] == surname}
    full = {name: words for name, words in full.items() if name not in short}
    if given[0] != surname:
        exact = {name for name, words in full.items() if words == given}
        exact |= {name for name in full if _is_end_of(name, wanted) or _is_end_of(wanted, name)}
        alike = {name for name, words in full.items() if words[0][0] == given[0][0]}
        return short | exact | {name for name in alike if not exact or ("jr" in full[name]) == ("jr" in given)}
    if len({(words[0][0], "jr" in words) for words in full.values()}) > 1:
        sheet.refuse(f"{wanted!r} could be {' or '.join(sorted(full))}. Give the full name with --dem or --rep.")
    return short | set(full)


def usual_spellings(found: Iterable[str], preferred: Iterable[str]) -> dict[str, str]:
    """One name for each person: a `preferred` one, or else the longest. A surname that two people have stays apart."""
    usual = {name: name for name in preferred}
    for name in sorted(set(found) - usual.keys(), key=lambda name: (-len(name), name)):
        people = {person for person in usual.values() if same_person(name, person)}
        usual[name] = people.pop() if len(people) == 1 else name
    return usual
