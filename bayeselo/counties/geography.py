"""The counties that a night's returns may be of. Connecticut is by county or by planning region, as the feed has it."""

from functools import cached_property

import pandas as pd

from bayeselo.data import connecticut
from bayeselo.data.counties import Counties, load_counties
from bayeselo.data.county_tables import read_results
from bayeselo.data.feed_places import Directory
from bayeselo.data.inputs import Inputs
from bayeselo.data.sheets import Source


class Geography:
    """From the user's past results, or else the public ones."""

    def __init__(self, cycle: int, results: Source | None) -> None:
        self.cycle = cycle
        table, inputs = (None, Inputs()) if results is None else read_results(results)
        self._results, self.inputs = table, inputs
        self.usual = load_counties(cycle, self._results).with_whole_states()
        self._by_region = bool(self.usual.table.index.isin(connecticut.REGIONS["fips"]).any())
        others = connecticut.places(by_region=not self._by_region)
        has_choice = cycle >= connecticut.FIRST_BY_REGION and "CT" in set(self.usual.table["state"])
        self._others = others if has_choice else others.iloc[:0]
        self.table = pd.concat([self.usual.table[["name", "state"]], self._others])
        self.directory = Directory(self.table, cycle)

    @cached_property
    def _redrawn(self) -> Counties:
        return load_counties(self.cycle, self._results, ct_regions=not self._by_region).with_whole_states()

    def counties_for(self, reported: pd.Index) -> Counties:
        """Those that hold the most of these codes."""
        usual = self.usual.table.index[self.usual.table["state"] == "CT"]
        return self._redrawn if reported.isin(self._others.index).sum() > reported.isin(usual).sum() else self.usual
