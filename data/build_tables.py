"""Rebuild the packaged results, electors, national figures, demographics and borders from their public sources."""

import pandas as pd

from bayeselo.data.approval import approval_on
from bayeselo.data.contests import CONTESTS, DISTRICTS, STATE_OF, STATES, TABLES, find_place, packaged
from bayeselo.data.downloads import fetch

PARTIES = ["dem", "rep"]


def votes_by_nominee(rows: pd.DataFrame) -> pd.DataFrame:
    """Sum every ballot line of each nominee, so that fusion votes count."""
    surnames = packaged("elections.csv").set_index("cycle")[PARTIES].dropna().map(lambda name: name.split()[-1].upper())
    totals = {}
    for party in PARTIES:
        wanted = rows["cycle"].map(surnames[party])
        mine = [surname == name for surname, name in zip(wanted, rows["surname"], strict=True)]
        totals[party] = rows[mine].groupby(["cycle", "contest"])["votes"].sum()
    return pd.DataFrame(totals)


def results() -> pd.DataFrame:
    mit = pd.read_csv(fetch("results/mit_1976-2020-president.csv")).query("year < 2000")
    mit = mit.assign(cycle=mit["year"], contest=mit["state_po"], votes=mit["candidatevotes"])
    early = votes_by_nominee(mit.assign(surname=mit["candidate"].str.split(",").str[0]))
    # MIT's 525,514 disagrees with other sources for Clinton in South Carolina.
    early.loc[(1992, "SC"), "dem"] = 479_514

    rows = pd.read_csv(fetch("results/538_election_results_presidential.csv"))
    rows = rows[(rows["stage"] == "general") & rows["state_abbrev"].notna()]
    rows = rows.drop_duplicates(["cycle", "state_abbrev", "candidate_name", "votes"])  # Alabama 2000 is listed twice
    rows = rows.assign(contest=rows["state_abbrev"].map(find_place), surname=rows["candidate_name"].str.upper())
    late = votes_by_nominee(rows.assign(surname=rows["surname"].str.split().str[-1]))
    late.loc[(2016, "RI"), "rep"] = 180_543  # as MIT has it; this source swaps two digits

    fec = pd.read_excel(fetch("results/fec_2024presgeresults.xlsx")).set_index("STATE").loc[STATES]
    late.loc[[(2024, state) for state in STATES], PARTIES] = fec[["HARRIS", "TRUMP"]].to_numpy(float)
    return pd.concat([early, late]).astype(int).reset_index()


def electors() -> pd.DataFrame:
    rows = pd.read_csv(fetch("results/electoral_votes_by_state_year.csv")).query("year >= 2000")
    table = rows.pivot_table(index="state_po", columns="year", values="state_ev_total").reindex(CONTESTS)
    for district in DISTRICTS:
        table.loc[district] = 1
        table.loc[STATE_OF[district]] -= 1
    table[2028] = table[2024]  # both follow the 2020 census
    return table.astype(int).rename_axis("contest").reset_index()


def national(votes: pd.DataFrame) -> pd.DataFrame:
    source = pd.read_csv(fetch("fundamentals/economist_abramowitz_data.csv")).set_index("year")
    table = pd.DataFrame(
        {
            "incumbent_party": 2 * source["deminc"] - 1,
            "incumbent_running": (source["inc"] == "Yes").astype(int),
            "approval": source["juneapp"],
            "dem_share": source["demvote"] / 100,
        }
    )
    gallup = pd.read_csv(fetch("fundamentals/approval_gallup_1941-2020.csv"))
    trump = gallup[gallup["poll_enddate"].str.startswith("2020-06")].sort_values("poll_enddate").iloc[-1]
    polls = pd.read_csv(fetch("fundamentals/538_biden_approval_polls.csv"))
    biden = polls[(polls["pollster"] == "Gallup") & polls["end_date"].str.fullmatch(r"6/\d+/24")].iloc[0]
    table.loc[2020] = [-1, 1, trump["approve"] - trump["disapprove"], None]
    table.loc[2024] = [1, 0, biden["yes"] - biden["no"], None]
    table.loc[2028] = [-1, 0, None, None]

    growth = pd.read_csv(fetch("fundamentals/gdp_growth_A191RL1Q225SBEA.csv"), index_col=0).iloc[:, 0]
    table["growth"] = [growth.get(f"{cycle}-04-01") for cycle in table.index]
    totals = votes[votes["contest"].isin(STATES)].groupby("cycle")[PARTIES].sum()
    table.loc[totals.index, "dem_share"] = totals["dem"] / totals.sum(axis=1)
    table = table.astype(float).round(5).astype({"incumbent_party": int, "incumbent_running": int})
    return table.rename_axis("cycle").reset_index()


def early_approval() -> pd.DataFrame:
    """Gallup's net approval at the start of each quarter: its last 30 days of polls that were a week old by then."""
    old = pd.read_csv(fetch("fundamentals/approval_gallup_1941-2020.csv")).drop_duplicates()
    new = pd.read_csv(fetch("fundamentals/538_biden_approval_polls.csv")).query("pollster == 'Gallup'")
    old = old.assign(end=pd.to_datetime(old["poll_enddate"].str[:10]), net=old["approve"] - old["disapprove"])
    new = new.assign(end=pd.to_datetime(new["end_date"], format="%m/%d/%y"), net=new["yes"] - new["no"])
    polls = pd.concat([old, new.assign(president="Biden")]).sort_values("end")

    def net(cycle: int, months: int) -> float:
        day = pd.Timestamp(cycle, 11, 1) - pd.DateOffset(months=months, days=7)
        known = polls[polls["end"].between(pd.Timestamp(cycle - 3, 1, 21), day)]
        recent = known[known["end"] > known["end"].max() - pd.Timedelta(days=30)]
        return recent.groupby("president", sort=False)["net"].mean().iloc[-1] if len(recent) else float("nan")

    rows = {cycle: {months: net(cycle, months) for months in range(43, 6, -3)} for cycle in range(1948, 2025, 4)}
    rows[2028] = compute_current_approval()
    return pd.DataFrame(rows).T.round().astype("Int64").rename_axis("cycle").reset_index()


def compute_current_approval() -> dict[int, float]:
    """Return net approval in the term before 2028, by months to its November, from ElectionsUSA's list of polls.

    Gallup's series has ended. Each figure is the median over firms of the last 30 days' polls that were a week old.
    """
    answers = pd.read_csv(fetch("samples/electionsusa_polls_2028_asof_20270102.csv"), parse_dates=["end_date"])
    last_day = pd.to_datetime(answers["fetched_at"]).max().tz_localize(None)
    answers = answers[answers["race_id"] == "approval-trump-2"]
    polls = answers.pivot_table("pct", ["poll_id", "pollster", "end_date"], "candidate").reset_index()
    polls = polls.assign(net=polls["Approve"] - polls["Disapprove"], published=pd.NaT).dropna(subset="net")
    days = {months: pd.Timestamp(2028, 11, 1) - pd.DateOffset(months=months) for months in range(43, 6, -3)}
    week = pd.Timedelta(days=7)
    return {months: approval_on(polls, day - week, 2028).net for months, day in days.items() if day <= last_day}


def demographics() -> pd.DataFrame:
    acs = pd.read_csv(fetch("fundamentals/economist_acs_2013_variables.csv")).set_index("state")
    urban = pd.read_csv(fetch("fundamentals/economist_urbanicity_index.csv")).set_index("state")
    columns = {"black_pct": "black", "hisp_other_pct": "hispanic_other", "wwc_pct": "white_no_degree"}
    table = acs[[*columns, "college_pct"]].rename(columns={**columns, "college_pct": "degree"})
    return table.assign(urbanicity=urban["average_log_pop_within_5_miles"]).loc[STATES].round(3).reset_index()


def borders() -> pd.DataFrame:
    """Each state's neighbours, less the borders that the source invents for Alaska and Hawaii."""
    pairs = pd.read_csv(fetch("geo/state_neighbors.csv")).set_axis(["state", "neighbours"], axis=1)
    return pairs[~pairs.isin(["AK", "HI"]).any(axis=1)].groupby("state")["neighbours"].agg(" ".join).reset_index()


if __name__ == "__main__":
    certified = results()
    built = {
        "results": certified,
        "electors": electors(),
        "national": national(certified),
        "approval": early_approval(),
        "demographics": demographics(),
        "borders": borders(),
    }
    for name, table in built.items():
        table.to_csv(TABLES / f"{name}.csv", index=False)
        print(f"{name}.csv: {len(table)} rows")
