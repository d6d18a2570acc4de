"""What a stranger would do: install the package, and run the documented examples."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.release
ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("```(sh|python)\n", page.read_text(encoding="utf-8"))
]
NO_NETWORK = (
    "import sys\nsys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and 1 / 0)\n"
)


def run(*words, cwd):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "MPLBACKEND": "agg"}
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def test_the_wheel_and_the_git_url_install_and_forecast_offline(tmp_path):
    run("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, "clone", cwd=tmp_path)
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, python = tmp_path / "env/bin/pip", tmp_path / "env/bin/python"
    for source in (next(tmp_path.glob("*.whl")), f"git+{(tmp_path / 'clone').as_uri()}"):
        run(pip, "install", "--quiet", "-c", ROOT / "constraints.txt", source, cwd=tmp_path)
        script = (
            NO_NETWORK + "import os; os.environ['BAYESELO_DATA'] = 'nowhere'\nfrom bayeselo.cli import main; main()"
        )
        assert "Report: out/report.html" in run(python, "-c", script, "forecast", "--out", "out", cwd=tmp_path)
        assert "whatif" in run(tmp_path / "env/bin/bayeselo", "--help", cwd=tmp_path)
        run(pip, "uninstall", "--yes", "bayeselo", cwd=tmp_path)


def lowest_versions():
    """A pin at the lower bound of everything that a user installs."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirement in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["cluster"]]):
        (lowest,) = (bound.version for bound in requirement.specifier if bound.operator == ">=")
        yield f"{requirement.name}=={lowest}"


def test_the_lowest_declared_versions_run_the_commands(tmp_path):
    shutil.copytree(ROOT / "bayeselo", tmp_path / "source/bayeselo", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path / "source")
    (tmp_path / "lowest.txt").write_text("\n".join(lowest_versions()), encoding="utf-8")
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python, bayeselo = tmp_path / "env/bin/python", tmp_path / "env/bin/bayeselo"
    run(
        python, "-m", "pip", "install", "--quiet", "--no-compile", "-c", "lowest.txt", "./source[cluster]", cwd=tmp_path
    )

    polls = ROOT / "data/example_polls_2028.csv"
    race = ["--cycle", 2028, "--polls", polls]
    assert "Report:" in run(bayeselo, "forecast", *race, "--out", "saved", cwd=tmp_path)
    assert "Report:" in run(bayeselo, "report", "saved", "--interval", 0.8, cwd=tmp_path)
    assert run(bayeselo, "whatif", "saved", "PA=D", cwd=tmp_path)
    assert "Report:" in run(bayeselo, "sensitivity", *race, "--model", "elo", cwd=tmp_path)
    assert run(bayeselo, "forecast", *race, "--model", "elo", "--sampler", "nuts", "--no-report", cwd=tmp_path)
    assert "--time-limit" in run(bayeselo, "counties", "--help", cwd=tmp_path)

    convert = "import sys, pandas; t = pandas.read_csv(sys.argv[1]); t.to_excel('p.xlsx', index=False); "
    run(python, "-c", convert + "t.to_parquet('p.parquet')", polls, cwd=tmp_path)
    tidy = [run(bayeselo, "polls", file, "--cycle", 2028, cwd=tmp_path) for file in (polls, "p.xlsx", "p.parquet")]
    assert tidy[0] == tidy[1] == tidy[2]


@pytest.mark.needs("polls/", "results/", "geo/", "fundamentals/")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    """Blocks marked sh, then those marked python. Blocks marked console set up a checkout or take many minutes."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    for language, program in (("sh", ["bash", "-e", "-c"]), ("python", [sys.executable, "-c"])):
        run(
            *program,
            "\n".join(re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)),
            cwd=tmp_path,
        )


@pytest.mark.parametrize("script", sorted(ROOT.glob("models/*.py")), ids=lambda script: script.name)
def test_a_model_script_runs(script, tmp_path):
    assert run(sys.executable, script, cwd=tmp_path)
