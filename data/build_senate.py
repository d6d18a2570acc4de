"""Rebuild the packaged table of Senate races from FiveThirtyEight's results, and the uncertified ones of 2026."""

import pandas as pd

from bayeselo.data.contests import TABLES
from bayeselo.data.downloads import fetch
from bayeselo.data.final_polls import MIN_TWO_PARTY_FRACTION
from bayeselo.data.results_2026 import load_candidate_votes, load_party_votes

FIRST_CYCLE = 1998
CLASSES = {"Class I": 1, "Class II": 2, "Class III": 3}
CAUCUS = {"Bernie Sanders", "Angus S. King Jr."}  # with the Democrats
# The main challengers of a Republican where no Democrat ran. None had said with whom he would caucus.
CHALLENGERS = {(2014, "Gregory Orman"), (2022, "Evan McMullin"), (2024, "Dan Osborn")}
# The same in 2026. Montana had a Democrat too, who came third.
CHALLENGERS_2026 = {"ID": "Todd Achilles", "MT": "Seth Bodnar", "NE": "Dan Osborn", "SD": "Brian Bengs"}
SPECIALS_2026 = ["FL", "OH"]
INCUMBENTS_2026 = dict.fromkeys(["CO", "DE", "GA", "MA", "NJ", "NM", "OR", "RI", "VA"], "D")
INCUMBENTS_2026 |= dict.fromkeys(["AK", "AR", "ID", "KS", "ME", "MS", "NE", "SD", "TN", "WV"], "R")
NOT_IN_NOVEMBER = {(2010, "MA")}
# Special elections for the last weeks of a term, beside the race for the next one.
STUBS = {(2010, "IL"), (2022, "CA"), (2024, "CA")}
OPEN_FIELDS = {(2022, "AK"), (2026, "AK")}  # besides the jungle primaries
# The source's (dem, rep) votes are wrong in these races.
CORRECTED_VOTES = {
    (2006, "NJ"): (1_200_843, 997_775),  # Wikipedia's
    (2006, "WV"): (296_276, 155_043),  # Wikipedia's
    (2014, "SC-S"): (459_583, 757_215),  # Scott's total is the MIT Election Data and Science Lab's
    (2016, "NY"): (5_221_949, 2_009_353),  # and so is Schumer's
}
# The caucus of a winner who was neither party's nominee: Lieberman, and Murkowski as a write-in.
UNNOMINATED_WINNERS = {(2006, "CT"): "D", (2010, "AK"): "R"}
UNLABELLED = {"Ronnie Musgrove": "D"}  # his ballot showed no parties


def side(cycle: int, name: str, lines: set[str]) -> str:
    if name in CAUCUS or (cycle, name) in CHALLENGERS:
        return "D"
    return "D" if "DEM" in lines else "R" if "REP" in lines else UNLABELLED.get(name, "")


def race(cycle: int, state: str, rows: pd.DataFrame, senator: float | None) -> dict[str, object]:
    """The vote in November, and in the first round of a ranked count. `senator` last won the seat."""
    winner = rows.loc[rows["winner"].eq(True)].sort_values("stage").iloc[-1]
    rows = rows[(rows["stage"] != "runoff") & (rows["ranked_choice_round"].fillna(1) == 1)]
    people = rows.groupby("candidate_name").agg(
        votes=("votes", "sum"), lines=("ballot_party", set), person=("politician_id", "first")
    )
    people["side"] = [side(cycle, name, lines) for name, lines in people["lines"].items()]
    people = people.sort_values("votes", ascending=False)
    dem, rep = (people[people["side"] == party] for party in "DR")
    open_field = (rows["stage"] == "jungle primary").any() or (cycle, state) in OPEN_FIELDS
    only = "R" if dem.empty else "D" if rep.empty else ""
    if not (open_field or only):
        dem, rep = dem.head(1), rep.head(1)
    names = [side.index[0] if len(side) and not (open_field or only) else "" for side in (dem, rep)]
    independent = names[0] in CAUCUS or (cycle, names[0]) in CHALLENGERS
    votes = [int(side["votes"].sum()) for side in (dem, rep)]
    return {
        "incumbent": "".join(pd.concat([dem, rep]).loc[lambda running: running["person"] == senator, "side"]),
        "dem": names[0] + " (I)" * independent,
        "rep": names[1],
        "only": only,
        "open_field": int(open_field),
        "dem_votes": votes[0],
        "rep_votes": votes[1],
        "two_way": int(
            not (open_field or only or independent) and sum(votes) > MIN_TWO_PARTY_FRACTION * rows["votes"].sum()
        ),
        "winner": people.at[winner["candidate_name"], "side"] or UNNOMINATED_WINNERS[cycle, state],
    }


def races() -> pd.DataFrame:
    results = pd.read_csv(fetch("senate/538_election_results_senate.csv")).sort_values("cycle")
    senators, found = {}, []
    for (cycle, state, seat, special), rows in results.groupby(
        ["cycle", "state_abbrev", "office_seat_name", "special"]
    ):
        if special and (cycle, state) in STUBS:
            continue
        if cycle >= FIRST_CYCLE and cycle % 2 == 0 and (cycle, state) not in NOT_IN_NOVEMBER:
            labels = {"cycle": cycle, "contest": state + "-S" * special, "seat_class": CLASSES[seat]}
            found.append(labels | race(cycle, state, rows, senators.get((state, seat))))
        senators[state, seat] = rows.loc[rows["winner"].eq(True)].sort_values("stage")["politician_id"].iloc[-1]
    table = pd.DataFrame(found).set_index(["cycle", "contest"]).sort_index()
    table.loc[list(CORRECTED_VOTES), ["dem_votes", "rep_votes"]] = list(CORRECTED_VOTES.values())
    return table.reset_index()


def build_race_2026(state: str, candidates: pd.DataFrame, party_votes: pd.Series) -> dict[str, object]:
    """Return the row of one race. `party_votes` has the two nominees' votes and the total."""
    is_challenged = state in CHALLENGERS_2026
    is_open_field = (2026, state) in OPEN_FIELDS
    is_dem_side = candidates["name"] == CHALLENGERS_2026[state] if is_challenged else candidates["party"] == "D"
    dem_candidates = candidates[is_dem_side]
    rep_candidates = candidates[candidates["party"] == "R"]
    dem_votes, rep_votes = party_votes[["dem_votes", "rep_votes"]]
    if is_challenged or is_open_field:
        dem_votes, rep_votes = dem_candidates["votes"].sum(), rep_candidates["votes"].sum()
    is_two_way = (
        not (is_challenged or is_open_field)
        and dem_votes + rep_votes > MIN_TWO_PARTY_FRACTION * party_votes["total_votes"]
    )
    return {
        "cycle": 2026,
        "contest": state + "-S" * (state in SPECIALS_2026),
        "seat_class": 3 if state in SPECIALS_2026 else 2,
        "incumbent": INCUMBENTS_2026.get(state, ""),
        "dem": "" if is_open_field else dem_candidates["name"].iloc[0] + " (I)" * is_challenged,
        "rep": "" if is_open_field else rep_candidates["name"].iloc[0],
        "only": "",
        "open_field": int(is_open_field),
        "dem_votes": dem_votes,
        "rep_votes": rep_votes,
        "two_way": int(is_two_way),
        "winner": "D" if dem_candidates["winner"].any() else "R",
    }


def build_races_2026() -> pd.DataFrame:
    party_votes = load_party_votes("senate")
    by_state = load_candidate_votes().query("chamber == 'senate'").groupby("contest")
    return pd.DataFrame([build_race_2026(state, candidates, party_votes.loc[state]) for state, candidates in by_state])


if __name__ == "__main__":
    table = pd.concat([races(), build_races_2026()])
    table.to_csv(TABLES / "senate_races.csv", index=False)
    print(f"senate_races.csv: {len(table)} rows")
