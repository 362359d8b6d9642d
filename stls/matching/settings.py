"""The numbers that steer `match`, each with its reason. Evidence is in nats."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    passes: int = 3
    """Of the search. Each draws several times the starts of the last, so a fourth is too slow."""
    part_rows: int = 800
    """Starts that weigh all pairs of rows work on about this many of a large set."""
    seeds: int = 4
    """Local starts refined per source and pass. They come best first, so later ones seldom help."""
    resolution: float = 1e-5
    """The least noise, in white units: EM's sums of squares cannot resolve much less."""

    wide_rank: int = 32
    """With more axes, real noise is far from any model, so maps are judged on held-out rows."""
    least_wide_rows: int = 24
    """With fewer, too few can be held out to tell a map from chance."""
    wide_part_rows: int = 3400
    """As `part_rows`. Two samples of real embeddings need about this many to show their shape."""
    quick_rows: int = 1200
    """Of wide sets from the paper's model, this much of the rim is enough."""
    scored_axes: int = 384
    """Of wide sets. On word vectors, further axes pair no more rows."""
    scored_power: float = 0.5
    """Wide sets are scored half-way to white, since their narrow axes are the noisier."""

    max_steps: int = 60
    """Of EM. Growth from a seed to 500,000 rows takes about half as many."""
    least_gain: float = 0.3
    """EM has settled after two steps that gain less evidence than this."""
    reach: float = 0.3
    """A row joins a growing map once its prediction is good to this share of the row spacing."""
    patch: int = 8
    """Rows that vouch for a smooth map together: enough to outvote one outlier, and still local."""
    knots: int = 64
    """Of a smooth map. A step's time grows with their square."""
    warp: float = 0.03
    """A smooth map's first guess at how far it bends, as a share of the set's size."""

    convincing: float = 5
    """The evidence for a reliable map. Chance gives this much about once in e^5 = 150 tries."""
    decisive: float = 3
    """Standard errors by which a map must beat a rival; a symmetric shape has many rivals."""
    second_map: float = 0.2
    """The pairs that a second map needs to be a rival, as a share of the winner's."""
    nearly_all: float = 0.8
    """With this share of the rows paired, the rest probably have partners too."""
    max_error: float = 0.15
    """The relative standard error past which a map is not reliable."""
    unreliable_confidence: float = 0.8
    """The most confidence that a pair can have under a map that is not reliable."""


SETTINGS = Settings()
