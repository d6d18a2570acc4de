"""When a what-if gets no answer, from the command and from the page alike."""

FEWEST_EFFECTIVE = 100  # draws
NIGHT_FLOOR = 1e-4  # the least chance of conditions that returns leave open
