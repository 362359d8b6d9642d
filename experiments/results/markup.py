"""Write text and tables as Markdown or LaTeX. Users' text is never read as markup."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..config.panels import symbol

Row = Sequence[str]

_TEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # After the end of a row, TeX would take these for its options.
    "[": "{[}",
    "*": "{*}",
}
# pdfLaTeX has Greek only in mathematics.
_TEX |= {
    letter: rf"$\{name.capitalize() if letter.isupper() else name}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_TEX_TABLE = str.maketrans(_TEX)


class Markdown:
    @staticmethod
    def text(text: object) -> str:
        return re.sub(r"([\\`*\[\]|$&~]|<(?![ =])|\b_|_\b)", r"\\\1", " ".join(str(text).split()))

    def axis(self, column: str) -> str:
        return self.text(symbol(column))

    def number(self, digits: str, error: str = "", power: int = 0) -> str:
        if not power:
            return f"{digits} ± {error}" if error else digits
        return f"({digits} ± {error})e{power}" if error else f"{digits}e{power}"

    def table(self, caption: str, header: Row, rows: Iterable[Row], aligns: str) -> str:
        rule = "|".join("---:" if align == "r" else "---" for align in aligns)
        first, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
        return "\n".join([self.text(caption), "", first, f"|{rule}|", *body, ""])


class Latex:
    """A bare `tabular` for booktabs, to `\\input` inside the user's own float."""

    @staticmethod
    def text(text: object) -> str:
        printable = "".join(c if c.isprintable() else " " for c in str(text))
        return re.sub("-(?=-)", "-{}", " ".join(printable.split()).translate(_TEX_TABLE))

    def axis(self, column: str) -> str:
        return self.text(column) if symbol(column, True) == column else symbol(column, True)

    def number(self, digits: str, error: str = "", power: int = 0) -> str:
        both = rf"{digits} \pm {error}" if error else digits.replace("inf", r"\infty")
        if power:
            both = rf"{f'({both})' if error else both} \times 10^{{{power}}}"
        return f"${both}$"

    def table(self, caption: str, header: Row, rows: Iterable[Row], aligns: str) -> str:
        first, *body = (rf"{' & '.join(row)} \\" for row in (header, *rows))
        top = [f"% {self.text(caption)}", rf"\begin{{tabular}}{{{aligns}}}", r"\toprule"]
        return "\n".join([*top, first, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


Markup = Markdown | Latex
