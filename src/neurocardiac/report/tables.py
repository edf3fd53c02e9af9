"""The report's tables. Each is also saved as CSV, in full precision, and as LaTeX."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from neurocardiac.report.spreadsheets import write_csv

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "α": r"$\alpha$",
    "µ": r"$\mu$",
    "±": r"$\pm$",
    "−": "$-$",
    "–": "--",
}
MISSING = "–"


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    shown: pd.DataFrame
    """Text, as the page and LaTeX print it."""
    values: pd.DataFrame
    folded: bool = False
    """Whether the page hides it until asked. Long tables are, always."""

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures, which are set flush right."""
        columns = (cells.astype(str) for _, cells in self.shown.items())
        return [bool(cells.str.fullmatch(r"[−–<±\d., %\[\]]*").all()) for cells in columns]

    def save(self, folder: Path, mark: str) -> None:
        """`mark` joins the LaTeX caption, as tables travel alone."""
        write_csv(self.values, folder / f"{self.name}.csv")
        (folder / f"{self.name}.tex").write_text(
            self._latex(f"{self.title} ({mark})" if mark else self.title), encoding="utf-8"
        )

    def _latex(self, title: str) -> str:
        def escaped(text: object) -> str:
            return re.sub(".", lambda mark: _LATEX.get(mark[0], mark[0]), str(text))

        def line(cells: Iterable[object]) -> str:
            return " & ".join(map(escaped, cells)) + r" \\"

        alignment = "".join("r" if numeric else "l" for numeric in self.numeric)
        body = [line(row) for row in self.shown.itertuples(index=False)]
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escaped(title)}. {escaped(self.note)}}}",
        ]
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(self.shown), r"\midrule"]
        return "\n".join([*lines, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def decimals(values: pd.Series, places: int = 3) -> pd.Series:
    return values.map(lambda v: MISSING if pd.isna(v) else f"{v:z.{places}f}".replace("-", "−"))


def intervals(rows: pd.DataFrame) -> pd.Series:
    text = "[" + decimals(rows["ci_low"]) + ", " + decimals(rows["ci_high"]) + "]"
    return text.where(rows["ci_low"].notna(), MISSING)


def p_values(values: pd.Series) -> pd.Series:
    return decimals(values).mask(values < 0.001, "<0.001")
