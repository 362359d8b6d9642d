import pytest
from matplotlib.text import Text

from stls import drawing


@pytest.mark.parametrize(
    ("label", "mathematics"),
    [
        (r"$\sigma$ fit", True),
        (r"$a_1$ and $b^2$", True),
        ("$5 or $6", False),
        ("from $5-$6", False),
        ("$x^$", False),
        (r"$\nosuchthing$", False),
        ("$a$ costs $", False),
    ],
)
def test_only_well_formed_mathematics_is_typeset(label, mathematics):
    with drawing.style():
        drawing.typeset(text := Text(text=label))
    assert (text.get_text(), text.get_parse_math()) == (label, mathematics)
