"""Bad input gets one clear error that names its cause."""

import pytest
from helpers import command, polls

import bayeselo as be
from bayeselo.data import sheets

HEAD, GOOD = "state,pollster,start_date,end_date,sample_size,dem,rep\n", "PA,A,2016-10-01,2016-10-03,800,48,44\n"
LONG = "state,pollster,end_date,candidate,party,pct\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEAD + GOOD + "\nPA,B,2016-02-30,2016-10-03,800,48,44",
            "row 4, column 'start_date': '2016-02-30' is not a possible date",
        ),
        (HEAD + "PA,B,2016-10-05,2016-10-03,800,48,44", "row 2, column 'start_date'.*starts after"),
        (HEAD + "PA,B,2016-10-01,2016-10-03,800,148,44", "row 2, column 'dem': '148' is not a share"),
        (HEAD + "PA,B,2016-10-01,2016-10-03,800,68,44", "add up to more than 100"),
        (HEAD + "PA,B,2016-10-01,2016-10-03,800,0.48,44", "not both percents"),
        (HEAD + "PA,B,2016-10-01,2016-10-03,-5,48,44", "row 2, column 'sample_size'"),
        (HEAD + GOOD + "Narnia,B,2016-10-01,2016-10-03,800,48,44", "row 3, column 'state': 'Narnia'"),
        (HEAD + ",B,2016-10-01,2016-10-03,800,48,44", "row 2, column 'state'"),
        (HEAD + "PA,B,3/4/2016,3/5/2016,800,48,44", "month/day or day/month. Pass --date-order"),
        (HEAD + "PA,B, Inc.,2016-10-01,2016-10-03,800,48,44", "row 2: more cells than the header"),
        (HEAD.replace("rep", "dem") + GOOD, "two columns are headed 'dem'"),
        (HEAD.replace("dem,rep", "Obama,Romney") + GOOD, "no column is headed 'dem' or 'Hillary Clinton'"),
        (HEAD + GOOD.replace("2016", "2020"), "ended after the 2016 election. Check --cycle"),
        (HEAD + GOOD.replace("2016", "2026") + "PA,B,Dec 15,Dec 18,800,48,44", "1 of its 2 rows ended after the 2016"),
        (HEAD[6:] + GOOD[3:], "--state"),
        (HEAD, "no rows"),
        ("", "empty"),
        ("office_type," + HEAD + "U.S. Senate," + GOOD, "U.S. Senate polls"),
        (LONG + "PA,A,2016-10-03,Clinton,DEM,48", "no row is for Donald Trump"),
        (
            LONG + "PA,A,2016-10-03,Clinton,DEM,48\nPA,A,2016-10-03,Clinton,DEM,45\nPA,A,2016-10-03,Trump,REP,44",
            "row 3.*cannot be paired",
        ),
    ],
)
def test_a_bad_poll_file(tmp_path, text, message):
    (tmp_path / "polls.csv").write_text(text)
    with pytest.raises(be.BayeseloError, match=message):
        be.read_polls(tmp_path / "polls.csv", 2016)


def test_unnamed_match_ups_are_never_mixed():
    table = polls(
        start_date="2026-12-01", end_date="2026-12-01", dem_candidate=["Newsom", "Shapiro"], rep_candidate="Vance"
    )
    with pytest.raises(be.BayeseloError, match="name the Democrat with --dem.*Newsom, Shapiro"):
        be.load_race(2028, polls=table)


@pytest.mark.parametrize(("limit", "unit"), [("MAX_BYTES", "bytes"), ("MAX_ROWS", "rows")])
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, unit):
    (tmp_path / "polls.csv").write_text(HEAD + GOOD * 60)
    monkeypatch.setattr(sheets, limit, 50)
    with pytest.raises(be.BayeseloError, match=f"over the limit of 50 {unit}"):
        be.read_polls(tmp_path / "polls.csv", 2016)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "csv"])
def test_a_file_of_junk(tmp_path, suffix):
    (tmp_path / f"polls.{suffix}").write_bytes(bytes(range(256)) * 9)
    with pytest.raises(be.BayeseloError, match="damaged|header"):
        be.read_polls(tmp_path / f"polls.{suffix}", 2016)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("forecast --cycle 2017", "no 2017 race"),
        ("forecast --as-of 2016-12-01", "must be from"),
        ("forecast --as-of 3/4/2016", "could be more than one"),
        ("forecast --interval 90", "between 0 and 1"),
        ("forecast --model rf", "Choose from classic"),
        ("forecast --k 20", "--k does not apply to mrf"),
        ("forecast --prior lean=3", "It has: national_sd"),
        ("forecast --figure approval=high", "must be a number"),
        ("forecast --polls absent.csv", "Cannot read absent.csv"),
        ("forecast --prior national_error_sd=1e30", "the limit is 10,000"),
        ("forecast --model classic --k 1e308", "K is from 0 to"),
        ("forecast --figure incumbent_running=0.5", "must be 0 or 1"),
        ("forecast --chains 0", "from 1 to 32"),
        ("aggregate absent.csv --cycle 2016", "Cannot read absent.csv"),
        ("report absent", "no saved forecast"),
        ("compare --model classic --model elo --as-of 2016-01-01", "no likelihood"),
    ],
)
def test_the_command_line_gives_one_error_and_writes_nothing(tmp_path, arguments, message):
    run = command(*arguments.split(), cwd=tmp_path)
    assert run.returncode == 1
    assert message in run.stderr
    assert run.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())
