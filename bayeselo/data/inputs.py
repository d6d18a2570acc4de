"""A record of what went into a result, so that a published number can be audited."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from bayeselo.data.sheets import Sheet
from bayeselo.folders import file_digest


@dataclass(frozen=True)
class Inputs:
    """`settings` are published, with each table's SHA-256. `paths` are not: they keep a run off its own inputs."""

    settings: Mapping[str, object] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)
    paths: tuple[Path, ...] = ()

    @classmethod
    def of_files(cls, *sources: object) -> Inputs:
        return cls(paths=tuple(Path(source).absolute() for source in sources if isinstance(source, str | PathLike)))

    @classmethod
    def of_table(cls, role: str, source: object, sheet: Sheet) -> Inputs:
        return cls(hashes={f"{role}: {sheet.name}": sheet.sha256}) | cls.of_files(source)

    @classmethod
    def of_binary(cls, role: str, path: str | Path) -> Inputs:
        return cls(hashes={f"{role}: {Path(path).name}": file_digest(Path(path))}) | cls.of_files(path)

    @classmethod
    def given(cls, **settings: object) -> Inputs:
        """Those settings that were given."""
        return cls({name: value for name, value in settings.items() if value not in (None, {}, [])})

    def __or__(self, other: Inputs) -> Inputs:
        return Inputs({**self.settings, **other.settings}, {**self.hashes, **other.hashes}, self.paths + other.paths)
