"""The colours of every page and figure. Charts name them, so that a page can swap them in the dark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# name: (on a light page, on a dark one)
_THEMED = {
    "paper": ("#ffffff", "#14171c"),
    "panel": ("#f4f5f7", "#1e232b"),
    "grid": ("#e1e4e8", "#303741"),
    "grey": ("#8a929c", "#7d8793"),
    "muted": ("#565f6a", "#a6afbb"),
    "ink": ("#1b1f24", "#e9ebee"),
    "highlight": ("#fdf1c0", "#3b3413"),
    "dem": ("#1c5fb0", "#72aef2"),
    "rep": ("#bd3328", "#f58a7c"),
    "gold": ("#a87400", "#e6b84a"),
    "green": ("#00805e", "#4cc9a0"),
    "purple": ("#8e4a9e", "#cf9be0"),
    "teal": ("#0b8aa3", "#5ccfe6"),
    "orange": ("#d55e00", "#ff9d52"),
}
# The fills of maps mean the same on either page, as does the text on them.
_FILLS = {
    **{f"dem{step}": fill for step, fill in enumerate(["#d0e1f5", "#9bc0ea", "#5b96d6", "#2a67b1"], 1)},
    **{f"rep{step}": fill for step, fill in enumerate(["#f9d8d2", "#f1a79c", "#e0705f", "#bb3a2e"], 1)},
    **{f"shade{step}": fill for step, fill in enumerate(["#f1eef6", "#d0c6e4", "#a995cc", "#7f62b0", "#533488"], 1)},
    "even": "#ece7da",
    "black": "#14171c",
    "white": "#ffffff",
}
LIGHT, DARK = ({name: pair[theme] for name, pair in _THEMED.items()} | _FILLS for theme in (0, 1))
DEEP_FILLS = ("dem4", "rep4", "shade4", "shade5")  # these take white text, and the others black


@dataclass(frozen=True)
class Steps:
    """A stepped colour scale: a colour and a label for each range that the `edges` make."""

    edges: Sequence[float]
    colours: Sequence[str]
    labels: Sequence[str]

    def of(self, values: ArrayLike) -> list[str]:
        """A value that is missing gets the colour of the page's panels."""
        numbers = np.asarray(values, float)
        return np.where(np.isnan(numbers), "grid", np.array(self.colours)[np.digitize(numbers, self.edges)]).tolist()


CHANCE_STEPS = Steps(
    [0.05, 0.25, 0.4, 0.6, 0.75, 0.95],
    ["rep4", "rep2", "rep1", "even", "dem1", "dem2", "dem4"],
    ["Safe R", "Likely R", "Leans R", "Toss-up", "Leans D", "Likely D", "Safe D"],
)
LEAD_STEPS = Steps(  # of the Democratic two-party share
    [0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7],
    ["rep4", "rep3", "rep2", "rep1", "dem1", "dem2", "dem3", "dem4"],
    ["R+40 or more", "R+20 to 40", "R+10 to 20", "R+0 to 10", "D+0 to 10", "D+10 to 20", "D+20 to 40", "D+40 or more"],
)


def shades(edges: Sequence[float], unit: str) -> Steps:
    """For an amount that favours neither party, with four edges."""
    ranges = [f"{low:g} to {high:g}" for low, high in zip(edges, edges[1:], strict=False)]
    labels = [f"Under {edges[0]:g}{unit}", *ranges, f"{edges[-1]:g}{unit} or more"]
    return Steps(edges, [f"shade{step}" for step in range(1, 6)], labels)


def text_on(fills: Sequence[str]) -> list[str]:
    return ["white" if fill in DEEP_FILLS else "black" for fill in fills]


def party_colours(shares: ArrayLike) -> list[str]:
    """Of whoever is ahead, by a lead that does not read as even."""
    ahead = np.sign((200 * np.asarray(shares, float) - 100).round(1)).astype(int)
    return np.array(["rep", "grey", "dem"])[ahead + 1].tolist()
