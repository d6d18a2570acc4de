"""Poll file layouts, as data: what columns may be called, and what is peculiar to a publisher."""

from dataclasses import dataclass, field

from bayeselo.data.records import RECORD
from bayeselo.data.sheets import Sheet

# For each field, the heads that may hold it, best first. Case, spaces and punctuation do not matter.
HEADS: dict[str, list[str]] = {
    field: spellings.split()
    for field, spellings in {
        "state": "state state_name state_code contest location st slug geography region",
        "pollster": "pollster poll poll_source firm polling_firm organization pollster_name display_name "
        "polling_organization polling_organisation organisation polling_company polling_house pollsters source",
        "aggregator": "source_of_poll_aggregation poll_aggregator",
        "kind": "row_type kind type",
        "start_date": "start_date polling_start_date start field_start date_start begin from",
        "end_date": "end_date polling_end_date end field_end date_end finish to",
        "dates": "dates date poll_date field_dates date_s_administered dates_administered fieldwork field_period",
        "published": "published created_at created_date entry_date_time_et publication_date release_date released",
        "sample_size": "sample_size number_of_observations sample n size respondents observations",
        "population": "population sample_subpopulation pop voter_type sample_type",
        "mode": "mode methodology method",
        "partisan": "partisan_affiliation affiliation partisan sponsor_party",
        "dem": "dem democrat democratic democrats d dem_pct dem_share dem_percent democrat_pct cand1_pct",
        "rep": "rep republican republicans gop r rep_pct rep_share rep_percent republican_pct gop_pct cand2_pct",
        "dem_name": "dem_candidate dem_name democratic_candidate democrat_candidate dem_nominee democratic_nominee "
        "cand1_name",
        "rep_name": "rep_candidate rep_name republican_candidate gop_candidate rep_nominee republican_nominee "
        "gop_nominee cand2_name",
        "matchup": "matchup",
        "candidate": "candidate_name candidate answer choice answers_name candidates_name results_name",
        "party": "candidate_party party",
        "pct": "pct percent share support value",
        "average": "pct_trend_adjusted",
        "question": "question_id",
        "record": RECORD,
        "poll_id": "poll_id",
        "office": "office_type office type_simple branch",
        "stage": "stage",
        "seat": "seat_name seat seat_class",
        "special": "special",
        "cycle": "cycle election_year",
        "subgroup": "subpopulation subgroup demographic demographic_group crosstab",
        "round": "ranked_choice_round rcv_round",
        "reallocated": "ranked_choice_reallocated",
        "final_round": "ranked_choice_final",
        "subject": "subject",
    }.items()
}
KNOWN_HEADS = {head for heads in HEADS.values() for head in heads}
PLAIN_HEADS = {head.replace("_", "") for head in KNOWN_HEADS}
VAGUE_STATE_HEADS = ["contest", "location", "st", "slug", "geography", "region"]
# Words in the heads of columns that may mention a population or a match-up without being the row's.
FREE_TEXT = {"note", "notes", "comment", "comments", "url", "link", "text"}
# Words in the names of columns that say how a poll was done or reported, and not whom or what it asked about.
SURVEY_WORDS = {"pollster", "firm", "organization", "sponsor", "sponsors", "client", "publisher", "outlet", "display"}
SURVEY_WORDS |= {"grade", "quality", "method", "methodology", "mode", "tracking", "tracker", "population", "size"}
SURVEY_WORDS |= {"internal", "partisan", "partisanship", "affiliation"}
SURVEY_WORDS |= {"moe", "margin", "spread", "lead", "leader", "winner", "result"}
# Words that mark a column with a candidate's name in it as something other than their share.
NOT_A_SHARE = {"adjpoll", "adjusted", "margin", "lead", "spread", "net", "fav", "favorable", "approval", "diff", "vs"}


def _words(text: str) -> set[str]:
    return set(text.split())


# Where the firm should be: phrases that always mark an average or a result, and sites that only average.
NOT_A_POLL = (
    r"\b(?:averages?|avg|aggregated?|poll of polls|exit polls?|called for)\b"
    r"|\b(?:final|election|actual|official|certified|\d{4}) results?\b|\bresults?$|\d{4} (?:\w+ )?election$"
)
AGGREGATORS = _words("rcp realclearpolitics realclearpolling fivethirtyeight 538 270towin silverbulletin racetothewh")
# A name is also no firm's if it has only these words, besides numbers and filler.
RESULT_WORDS = _words(
    "election elections result results actual actuals final official certified outcome returns vote votes total totals "
    "mean median overall baseline forecast projection"
)
FILLER_WORDS = _words("the of in us u s general presidential popular national state last previous day weighted polls")
# In any other column, such as the date or the type, the whole cell must be the label.
SUMMARY_LABEL = r"(?:[a-z0-9]+[ _])?(?:averages?|avg|mean|aggregate|results?)(?: \d{4})?:?"

# Words that are often left off the end of a firm's name. Not "institute": Public Policy is Public Policy Polling,
# and the Public Policy Institute is another firm.
FIRM_ENDINGS = _words(
    "university college research polling poll polls survey surveys reports news group associates strategies "
    "insights analytics marketing center company inc llc ltd"
)
FIRM_ABBREVIATIONS = {"univ": "university", "u": "university", "coll": "college", "co": "company"}
FIRM_ABBREVIATIONS |= {"assoc": "associates", "ctr": "center"}

# Answers and columns that are not a third candidate, and words beside such a candidate's name in a head.
NOBODY = (
    r"\b(?:others?|oth|und|undec|undecideds?|unsure|sure|know|dk|refused|none|neither|else|not|no|won t|wouldn t"
    r"|abstain|skipped|unknown|uncommitted)\b"
)
NOT_A_CANDIDATE = _words(
    "id no unnamed index row day days week weeks ev electors electoral votes moe error weight wt influence grade score "
    "rating rank actual result bias total sum turnout age rate sample size"
)
NOT_PART_OF_A_NAME = _words(
    "rawpoll pct percent share value results answers cand3 third 3rd party candidate i ind independent libertarian"
)


@dataclass(frozen=True)
class Layout:
    name: str
    signature: tuple[str, ...] = ()
    heads: dict[str, list[str]] = field(default_factory=dict)
    date_order: str | None = "mdy"
    national: tuple[str, ...] = ()  # what the state column holds for a national poll
    newest_first: bool = False
    days_after_firm: bool = False  # "Acme-4" was four days in the field

    def column(self, sheet: Sheet, name: str) -> str | None:
        return sheet.column(self.heads.get(name, HEADS[name]))

    def require(self, sheet: Sheet, name: str) -> str:
        return sheet.require(self.heads.get(name, HEADS[name]))


AVERAGES = Layout("FiveThirtyEight averages", ("modeldate", "pct_trend_adjusted"), {"dates": ["modeldate"]})
VOTEHUB = Layout("VoteHub", ("poll_type", "subject", "choice"), {"office": ["poll_type"]}, national=("",))
LAYOUTS = [
    AVERAGES,
    Layout("FiveThirtyEight or New York Times, long", ("question_id", "candidate_name", "pct"), national=("",)),
    Layout("FiveThirtyEight or New York Times, long", ("poll_id", "candidate_name", "pct"), national=("",)),
    Layout("FiveThirtyEight generic ballot", ("question_id", "seat_name", "dem", "rep"), national=("",)),
    Layout("FiveThirtyEight pollster ratings", ("type_simple", "cand1_pct"), {"cycle": ["year"]}),
    Layout("FiveThirtyEight 2016", ("forecastdate", "poll_wt"), {"matchup": []}),
    VOTEHUB,
    Layout("HuffPost or the Economist", ("number_of_observations",), national=("--",)),
    Layout("HuffPost", ("sample_subpopulation",)),
    Layout("RealClearPolitics", ("poll", "date", "sample", "spread"), newest_first=True),
    Layout("RealClearPolitics", ("spread_winner", "sample_size")),
    Layout("electoral-vote.com", ("day", "gop", "ev", "pollster"), days_after_firm=True),
    Layout("tidy or typed by hand", date_order=None),
]


def find_layout(sheet: Sheet) -> Layout:
    return next(layout for layout in LAYOUTS if all(sheet.column([head]) for head in layout.signature))
