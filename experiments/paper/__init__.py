"""The paper's claims, and the report that tests them."""

FIGURES = ("figure1", "figure2", "figure3", "figure4")
