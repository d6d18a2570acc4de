"""Timing a whole process."""

import resource
import subprocess
import sys
import time
from pathlib import Path

BAYESELO = [sys.executable, "-m", "bayeselo"]


def measure(command: list[str | Path], env: dict[str, str] | None = None) -> tuple[float, float]:
    """Wall seconds, and the peak gigabytes of the largest process.

    A child's peak starts at its parent's size, so this small script is the parent.
    """
    done = subprocess.run([sys.executable, __file__, *command], capture_output=True, text=True, env=env, check=False)
    if done.returncode not in (0, 3):  # failed diagnostics are left for the caller to read
        sys.exit(f"{command} failed:\n{done.stderr[-3000:]}")
    seconds, gigabytes = map(float, done.stdout.split())
    return seconds, gigabytes


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - start, peak / (1e9 if sys.platform == "darwin" else 1e6))
    sys.exit(status)
