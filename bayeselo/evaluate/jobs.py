"""Running independent jobs on every local core, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypedDict

import cloudpickle

from bayeselo.errors import BayeseloError
from bayeselo.progress import progress_bar

PARENT_CHECK_SECONDS = 0.5


class WorkerOptions(TypedDict):
    cores: int
    progress: bool
    pointwise: bool


IN_A_WORKER = WorkerOptions(cores=1, progress=False, pointwise=False)  # for a fit that is one job of many


def run_jobs[T](
    job: Callable[..., T], arguments: Sequence[tuple[object, ...]], label: str, scheduler: str | None, progress: bool
) -> Iterator[tuple[int, T]]:
    """Yield each job's position and result as it finishes."""
    if not arguments:
        return
    pickled = map(cloudpickle.dumps, arguments)  # joblib's own pickler cannot take a pm.Model
    with progress_bar(label, len(arguments), progress) as advance:
        for finished in _on_cluster(job, pickled, scheduler) if scheduler else _locally(job, pickled):
            advance()
            yield finished


def _numbered[T](position: int, job: Callable[..., T], pickled: bytes) -> tuple[int, T]:
    return position, job(*cloudpickle.loads(pickled))


def _locally[T](job: Callable[..., T], arguments: Iterable[bytes]) -> Iterator[tuple[int, T]]:
    from joblib import Parallel, delayed

    pool = Parallel(
        n_jobs=-1,
        return_as="generator_unordered",
        batch_size=1,
        initializer=_initialise_worker,
        initargs=(os.getpid(),),
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A worker stopped")  # joblib replaces a worker that has grown; no job is lost
        yield from pool(delayed(_numbered)(position, job, each) for position, each in enumerate(arguments))


def _initialise_worker(parent_pid: int) -> None:
    """Leave Ctrl-C to the parent, and exit if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's pid
        threading.Thread(target=_exit_when_orphaned, args=(parent_pid,), daemon=True).start()


def _exit_when_orphaned(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)


def _on_cluster[T](job: Callable[..., T], arguments: Iterable[bytes], address: str) -> Iterator[tuple[int, T]]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise BayeseloError('A scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BayeseloError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        futures = [
            client.submit(partial(_numbered, position, job, each), pure=False)
            for position, each in enumerate(arguments)
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
