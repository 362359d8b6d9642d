"""The budgets and scales of the embedding matcher."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EmbeddingConfig:
    """What the embedding matcher may spend, and the view in which it scores pairs."""

    part_rows: int = 3400
    """The rows of a large set that are searched. Real embeddings need them to show their shape."""
    quick_rows: int = 1200
    """The outermost rows that are enough for round sets, such as those of the paper's model."""

    scored_axes: int = 384
    """The axes on which pairs are scored. On word vectors, further axes pair no more rows."""
    scored_power: float = 0.5
    """Pairs are scored half-way to white, since the short axes are the noisier."""
    options: int = 16
    """The possible partners that each row keeps."""

    max_steps: int = 6
    """Steps of self-learning."""
    least_gain: float = 0.02
    """Self-learning stops when a step raises the evidence by less than this share."""
    least_change: float = 0.02
    """Once most rows are paired, it also stops when a step changes less than this share of them."""
