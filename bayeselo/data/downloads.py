"""Public files, fetched on first use from pinned addresses and checked against their hashes."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from bayeselo.data.contests import packaged
from bayeselo.errors import BayeseloError
from bayeselo.output import write_files

RETRIES = 2  # pooch waits 1 s before the first, and 2 s before the second


def registry() -> pd.DataFrame:
    """Each file's address, hash, publisher and licence."""
    return packaged("downloads.csv").set_index("file")


def user_cache() -> Path:
    """A folder that we may write to, unlike the one that BAYESELO_DATA may name."""
    import pooch

    return Path(os.environ.get("BAYESELO_CACHE") or pooch.os_cache("bayeselo")).expanduser()


def data_folder() -> Path:
    return Path(os.environ.get("BAYESELO_DATA") or user_cache()).expanduser()


def fetch(name: str) -> Path:
    """The path of a registered file, downloaded if it is not there yet."""
    import pooch

    entry, path = registry().loc[name], data_folder() / name
    if path.exists():
        # pooch would overwrite it, and the folder may be the user's own.
        if pooch.file_hash(str(path)) != entry.sha256:
            raise BayeseloError(f"{path} is truncated or changed. Delete it, or replace it with {entry.url}")
        return path
    source = pooch.create(
        path.parent,
        base_url="",
        registry={path.name: entry.sha256},
        urls={path.name: entry.url},
        retry_if_failed=RETRIES,
    )
    try:
        source.fetch(path.name, downloader=_download_with_default_mode)
    except (OSError, ValueError) as error:
        cause = "it arrived truncated or changed" if "hash" in str(error) else type(error).__name__
        raise BayeseloError(
            f"Could not download {name} ({cause}). Get it from {entry.url} and save it as {path}, "
            f"or set BAYESELO_DATA to a folder that holds {name}."
        ) from error
    return path


def _download_with_default_mode(url: str, output_file: str, source: object) -> None:
    """pooch's `output_file` has mode 0600. Creating it again gives it the mode that the umask allows."""
    import pooch

    Path(output_file).unlink()
    pooch.HTTPDownloader()(url, output_file, source)


def kept(key: str, build: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """A table that is slow to build, kept in the user's cache. `key` must change whenever its inputs do."""
    path = user_cache() / "tables" / f"{key[:24]}.parquet"
    with suppress(OSError, ValueError):
        return pd.read_parquet(path)
    table = build()
    with suppress(BayeseloError):  # an unwritable cache costs only time
        write_files(path.parent, {path.name: table.to_parquet()})
    return table


def parsed_once(name: str, parse: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    return kept(registry().at[name, "sha256"], parse)
