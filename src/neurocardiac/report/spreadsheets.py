"""Writes CSV files in which a user's text cannot run as a formula."""

from pathlib import Path

import pandas as pd

from neurocardiac.atomic import written_whole

_FORMULA = r"^(?=[=@\t\r]|[+-](?!\d+(?:\.\d+)?$))"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would evaluate gains a leading apostrophe."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(["object", "str"]):
        texts = pd.Series([v for v in table[name].unique() if isinstance(v, str)], dtype=object)
        risky = texts[texts.str.contains(_FORMULA)]
        safe[name] = table[name].replace(dict(zip(risky, "'" + risky, strict=True)))
    with written_whole(path) as draft:
        safe.to_csv(draft, index=False)
