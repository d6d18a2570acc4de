"""Finding the wanted candidates' shares in a poll file, and never mixing one match-up with another."""

import re
from dataclasses import replace
from itertools import product

import pandas as pd

from bayeselo.data import cells, third_candidates
from bayeselo.data.layouts import NOT_A_SHARE
from bayeselo.data.names import spellings_of, surname_of, words_of
from bayeselo.data.reading import SENATE, Reading
from bayeselo.data.sheets import is_blank
from bayeselo.data.slates import ANY, PARTIES, Slate

OTHER_MATCHUP = "another match-up"
VERSUS = re.compile(r"[ -](?:vs?\.?|versus)[ -]", re.IGNORECASE)
BETWEEN_NAMES = re.compile(r"[,;/&+]| and | or ")


def candidates_in(reading: Reading, party: str, names: pd.Series, of_party: pd.Series) -> pd.Series:
    """In each row, this party's wanted candidate as the slate spells them; blank if unnamed; missing if another.

    If the slate wants nobody, the party must have only one candidate in the file.
    """
    found = list(names.unique())
    # A file that names nobody may have the party where the name should be.
    unnamed = {name: "" for name in found if cells.sponsor(name) == party[0].upper()}
    seen = sorted(set(names[of_party]) - {"", *unnamed})
    if reading.slates[party] == Slate() and (seen or not unnamed):
        if len({surname_of(name) for name in seen}) != 1:
            listed = ", ".join((seen or sorted(found))[:12])
            advice = f"name the {PARTIES[party]} with --{party}, or pool them all with --{party} {ANY}"
            reading.sheet.refuse(f"{advice}. The file has: {listed}.")
        reading.slates[party] = Slate((seen[0],))
    slate = reading.slates[party]
    spelt = {name: cells.PARTY_TAG.sub("", name) for name in seen if ANY in slate.field}
    spelt |= {name: wanted for wanted in slate.names for name in spellings_of(wanted, found, reading.sheet)}
    if not (spelt or unnamed):
        who = " or ".join(slate.names) or f"a {PARTIES[party]}"
        problem = f"no row is for {who}, so the rows cannot be paired into polls"
        advice = f"Check --cycle, or name the {PARTIES[party]} with --{party}"
        reading.sheet.refuse(f"{problem}. The file has only: {', '.join(sorted(found)[:12])}. {advice}.")
    return names.map(unnamed | spelt if slate.pooled else spelt or unnamed)


def read_shares(reading: Reading) -> pd.DataFrame:
    """For each question that is left: `dem` and `rep` in percent, their names, and `third`, who leads if neither does.

    The index is the row that it came from. A row with several candidates' columns may hold several questions.
    """
    _refuse_lists_of_names(reading)
    return _paired(reading) if reading.column("candidate") else _side_by_side(reading)


def _refuse_lists_of_names(reading: Reading) -> None:
    """The name "Harris, Kamala" is one candidate, but "Harris, Newsom" is two, if both are surnames in the file."""
    for party, slate in reading.slates.items():
        for name in filter(BETWEEN_NAMES.search, slate.names):
            parts = {surname_of(part) for part in BETWEEN_NAMES.split(name)}
            labels = [*reading.sheet.heads.values(), *reading.text("matchup").unique()]
            labels += [*reading.text("candidate").unique(), *reading.text(f"{party}_name").unique()]
            surnames = {surname_of(side) for label in labels for side in VERSUS.split(label)}
            if len(parts & surnames) > 1:
                reading.sheet.refuse(f"{name!r} is more than one candidate. To pool them, give --{party} for each.")


def party_column(reading: Reading) -> tuple[str, pd.Series]:
    """Of a file with a row for each candidate: where its parties are, and each row's "D", "R" or blank."""
    key = reading.column("party") or reading.layout.require(reading.sheet, "candidate")
    return key, reading.sheet.parse(key, lambda cell: cells.party_in(cell) or cells.sponsor(cell))


def question_numbers(reading: Reading) -> pd.Series:
    """The same for the rows that answer one question."""
    shared = ["question", "poll_id", "state", "pollster", "start_date", "end_date", "dates", "population"]
    shared += ["sample_size", "matchup", "record", "seat", "special"]
    identity = ["question", "poll_id", "record"] if (reading.text("question") != "").all() else shared
    identity = [*identity, "round", "reallocated"]
    return pd.DataFrame({name: reading.text(name).str.casefold() for name in identity}).groupby(identity).ngroup()


def _paired(reading: Reading) -> pd.DataFrame:
    """One row a candidate: pair them by question. The Democrat's row then stands for both."""
    names = reading.text("candidate")
    key, parties = party_column(reading)
    wanted = {party: candidates_in(reading, party, names, parties == party[0].upper()) for party in PARTIES}
    # Among a whole field, someone who is the party's candidate in one poll may be an independent in another.
    mine = {
        party: found.notna() & (found.isin(["", *reading.slates[party].names]) | (parties == party[0].upper()))
        for party, found in wanted.items()
    }
    side = pd.Series("", index=names.index).mask(mine["dem"], "dem").mask(mine["rep"], "rep")
    name = wanted["rep"].where(mine["rep"], wanted["dem"].where(mine["dem"]))
    swapped = (mine["dem"] & (parties == "R")) | (mine["rep"] & (parties == "D"))
    if swapped.any() and swapped[side != ""].all():
        reading.sheet.refuse_at(swapped, key, "is not the party that --dem and --rep give this candidate")

    question = question_numbers(reading)
    rival = (side == "") & (parties != "")
    reading.drop(rival.groupby(question).transform("any"), OTHER_MATCHUP)
    both = mine["dem"].groupby(question).transform("any") & mine["rep"].groupby(question).transform("any")
    alone = question.map(question.value_counts()) == 1
    reading.drop(~both & alone, "no row for the opponent to pair it with")
    reading.drop(~both, OTHER_MATCHUP)
    crowded = name.groupby(question).transform("nunique") > 2
    reading.drop(crowded, "several match-ups in one poll, with no question_id to tell them apart")
    return shares_by_side(reading, pd.DataFrame({"question": question, "side": side, "name": name}))


def shares_by_side(reading: Reading, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` has each answer's `question`, `name`, and `side`: "dem", "rep" or blank. A side's shares add up."""
    key, rows = reading.layout.require(reading.sheet, "pct"), rows.loc[reading.sheet.cells.index]
    others = third_candidates.answers_in_rows(reading, rows["side"] == "", rows["question"])
    reading.drop(rows["side"] == "", "another candidate's row")

    rows = rows.loc[reading.sheet.cells.index].assign(share=reading.sheet.parse(key, cells.percent).astype(float))
    reading.drop(rows.duplicated(), "the same row again")
    rows = rows.loc[reading.sheet.cells.index]
    clash = "is a second share for this candidate in one poll, so the rows cannot be paired. Add a question_id column"
    reading.sheet.reject(rows.duplicated(["question", "side", "name"]), key, clash)

    rows["share"] = rows.groupby(["question", "side"])["share"].transform("sum", skipna=False)
    rows = rows.drop_duplicates(["question", "side"])
    dem, rep = rows[rows["side"] == "dem"], rows[rows["side"] == "rep"].set_index("question")
    reading.sheet = reading.sheet.only(reading.sheet.cells.index.to_series().isin(dem.index))
    shares = pd.DataFrame({"dem": dem["share"], "rep": dem["question"].map(rep["share"])}).astype(float)
    reading.drop(shares.isna().any(axis=1), "a nominee's share is missing")
    shares, fractions = _in_percent(reading, shares.dropna(), key)
    others = dem[["question"]].join(others, on="question", how="inner")
    return shares.assign(
        third=third_candidates.leaders(others, shares, fractions),
        dem_name=dem["name"],
        rep_name=dem["question"].map(rep["name"]),
    )


def _side_by_side(reading: Reading) -> pd.DataFrame:
    """One row a poll, with a column for each party or for each candidate."""
    named: dict[str, pd.Series] = {}
    for party in (party for party in PARTIES if (reading.text(f"{party}_name") != "").any()):
        names = reading.text(f"{party}_name")
        named[party] = candidates_in(reading, party, names, names != "")
        reading.drop(named[party].isna(), OTHER_MATCHUP)
    # Named candidates go first, so that a name from the wrong party is reported as that.
    order = sorted(PARTIES, key=lambda party: not reading.slates[party].names)
    columns = {party: _share_columns(reading, party) for party in order}
    settled = {party for party in PARTIES if party in named or all(columns[party].values())}
    named = _in_matchup_column(reading, settled) | named
    keys = {key for party in PARTIES for key in columns[party]}
    if len(keys) < len(columns["dem"]) + len(columns["rep"]):
        reading.sheet.refuse("--dem and --rep name the same column.")

    def asked(dem: str, rep: str) -> pd.DataFrame:
        filled = ~reading.sheet.cells[[dem, rep]].map(lambda cell: is_blank(cell.rstrip("% "))).any(axis=1)
        part, own = replace(reading, sheet=reading.sheet.only(filled)), {"dem": dem, "rep": rep}
        shares = pd.DataFrame({party: part.sheet.parse(key, cells.percent) for party, key in own.items()})
        shares, fractions = _in_percent(part, shares.astype(float), dem)
        others = third_candidates.answers_in_columns(part, shares, keys)
        names = {f"{party}_name": columns[party][key] or named[party].loc[shares.index] for party, key in own.items()}
        return shares.assign(third=third_candidates.leaders(others, shares, fractions), **names)

    questions = pd.concat([asked(dem, rep) for dem, rep in product(columns["dem"], columns["rep"])])
    reading.drop(~reading.sheet.cells.index.to_series().isin(questions.index), "a nominee's share is missing")
    return questions


def _in_matchup_column(reading: Reading, settled: set[str]) -> dict[str, pd.Series]:
    """By party, whom each row's match-up names. Rows of other match-ups are dropped.

    Other columns name the candidates of the parties that are `settled`.
    """
    matchups, slates = reading.text("matchup"), reading.slates
    # In "Ohio: Rowan vs. Hazel", neither the place nor the order makes another match-up.
    sides = {text: frozenset(words_of(text.rpartition(":")[2])) - {"v", "vs", "versus"} for text in matchups.unique()}
    if Slate() in slates.values() and len(set(sides.values())) > 1:
        listed = ", ".join(sorted(set(matchups))[:12])
        reading.sheet.refuse(f"there are several match-ups ({listed}). Choose with --dem and --rep.")

    def listed_in(text: str, party: str) -> str | None:
        return next((name for name in slates[party].names if surname_of(name) in words_of(text)), None)

    def candidate(text: str, party: str, other: str) -> str | None:
        if slates[party] == Slate() or all(map(cells.sponsor, sides[text])):
            return ""
        if listed_in(text, party) or ANY not in slates[party].field:
            return listed_in(text, party)
        if party in settled:
            return ""
        both = VERSUS.split(text.rpartition(":")[2])
        tagged = [side for side in both if cells.party_in(side) == party[0].upper()]
        left = tagged or [side for side in both if not listed_in(side, other)]
        if len(left) > 1 and not slates[other].names:
            reading.sheet.refuse(f"nothing says which of {text!r} is the {PARTIES[party]}. List them with --{party}.")
        return cells.PARTY_TAG.sub("", left[0]).strip() if len(left) == 1 else None

    named = {
        party: matchups.map({text: candidate(text, party, other) for text in sides})
        for party, other in (("dem", "rep"), ("rep", "dem"))
    }
    reading.drop(named["dem"].isna() | named["rep"].isna(), OTHER_MATCHUP)
    return named


def _share_columns(reading: Reading, party: str) -> dict[str, str]:
    """The key of each column of this party's shares, with its candidate's name, or a blank if it names none."""
    sheet, slate, letter = reading.sheet, reading.slates[party], party[0].upper()
    usable = {key: key.split("_") for key in sheet.heads if not NOT_A_SHARE.intersection(key.split("_"))}

    def only(found: list[str]) -> str:
        if len(found) > 1:
            listed = ", ".join(sheet.heads[key] for key in found)
            advice = (
                "Give the nominee's full name in --seats" if reading.office == SENATE else f"Name one with --{party}"
            )
            sheet.refuse(f"several columns could be the {PARTIES[party]} ({listed}). {advice}.")
        return sheet.require(found)

    tagged = [key for key in usable if cells.party_in(sheet.heads[key]) == letter]
    heads = {key: re.sub(r" ?(\(.*|Democratic$|Republican$)", "", sheet.heads[key]) for key in tagged}
    columns = heads if ANY in slate.field else {}
    if slate == Slate() and tagged:
        columns = {only(tagged): heads[tagged[0]]}
        reading.slates[party] = Slate((heads[tagged[0]],))
    for wanted in slate.names:
        surname = surname_of(wanted)
        # A key splits McCain in two, so look in the head as well.
        found = [
            key for key, words in usable.items() if surname in (*words, "".join(words), *words_of(sheet.heads[key]))
        ]
        found = [key for key in found if key in (surname, "_".join(words_of(wanted)))] or found
        if found and cells.party_in(head := sheet.heads[only(found)]) not in ("", letter):
            sheet.refuse(f"{wanted} cannot be the {PARTIES[party]}: the column is headed {head!r}. Check --{party}.")
        columns |= dict.fromkeys(found, wanted)
    if columns:
        return columns
    if key := reading.column(party):
        return {key: ""}
    missing = " or ".join(map(repr, [party, *slate.names]))
    listed = ", ".join(sheet.heads.values())[:300]
    advice = "Check --cycle, or name" if slate.names else "Name"
    advice = (
        "Check the nominees in --seats" if reading.office == SENATE else f"{advice} the candidates with --dem and --rep"
    )
    return sheet.refuse(f"no column is headed {missing}. {advice}. Columns: {listed}.")


def _in_percent(reading: Reading, shares: pd.DataFrame, key: str) -> tuple[pd.DataFrame, pd.Series]:
    """The shares in percent, and which rows gave fractions."""
    fractions = (shares.max(axis=1) <= 1) & ~reading.sheet.cells[key].str.contains("%")
    shares = shares.mask(fractions, (shares * 100).round(8), axis=0)
    # Two rounded shares can come to 101.
    reading.sheet.reject(shares.sum(axis=1) > 101.001, key, "and the opponent's share add up to more than 100")
    least, most = shares.min(axis=1), shares.max(axis=1)
    mixed = (least + most < 10) | (least.between(0, 1, "neither") & (100 * least + most <= 101) & ~fractions)
    reading.sheet.reject(mixed, key, "and the opponent's share are not both percents or both fractions")
    return shares, fractions
