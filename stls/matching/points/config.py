"""The budgets and scales of the point matcher."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PointConfig:
    """What the point matcher may spend, and the scales at which it works."""

    passes: int = 3
    """Passes of the search. Each draws several times the starts of the last."""
    local_starts: int = 4
    """Local starts refined for each source on the first pass. They come with the best first."""
    part_rows: int = 800
    """Sources that compare all pairs of rows work on about this many rows of a large set."""
    max_axes: int = 64
    """The most axes that it takes. With many more, a map fits unrelated sets convincingly."""

    max_steps: int = 60
    """Steps of EM. Growth from a local start to 500,000 rows takes about half as many."""
    least_gain: float = 0.3
    """EM has settled after two steps that each gain less evidence than this, in nats."""
    reach: float = 0.3
    """A row joins a growing map once its prediction is good to this share of the rows' spacing."""
    patch_rows: int = 8
    """Neighbours that vouch for a smooth map together. They are enough to outvote one outlier."""
