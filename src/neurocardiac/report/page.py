"""The report job: one self-contained page, with its figures and tables as files beside it."""

import json
import warnings
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from tqdm import tqdm

from neurocardiac.atomic import written_whole
from neurocardiac.report.cautions import banners, cautions
from neurocardiac.report.contents import SECTIONS, sections_of
from neurocardiac.report.facts import StudyFacts
from neurocardiac.report.figures.canvas import STYLE, Plate
from neurocardiac.report.methods import citations, methods
from neurocardiac.report.record_tables import versions
from neurocardiac.report.stamps import stamped
from neurocardiac.report.stored import Results
from neurocardiac.report.tables import Table

FORMAT_VERSION = 1
"""Of the results folder: its file names, and the columns of its CSV files."""


def write_report(
    facts: StudyFacts, gathered: Path, descriptions: Mapping[str, Path], folder: Path, output: Path
) -> None:
    results = Results.read(facts, gathered, descriptions)
    with stamped(output):
        page = _template().render(
            study=facts.study.study,
            banners=list(banners(results)),
            cautions=list(cautions(results)),
            sections=_sections(results, folder),
            methods=list(methods(results)),
            citations=citations(results),
            config=yaml.safe_dump(
                facts.settings, sort_keys=False, allow_unicode=True, default_flow_style=None
            ),
        )
        provenance = {"format_version": FORMAT_VERSION, "simulated": facts.simulated}
        provenance |= {"versions": versions(), "config": facts.settings}
        for name, text in (
            ("provenance.json", json.dumps(provenance, indent=1)),
            ("report.html", page),
        ):
            with written_whole(folder / name) as draft:
                draft.write_text(text, encoding="utf-8")


def _template() -> Any:
    loader = PackageLoader(__package__, ".")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("page.html")


def _sections(results: Results, folder: Path) -> dict[str, list[dict[str, Any]]]:
    """Draw and save everything, and return what the page embeds."""
    marks = ["incomplete"] * bool(results.facts.incomplete)
    marks += ["simulated data"] * bool(results.facts.simulated)
    marks += ["untrained encoder"] * results.facts.untrained_encoder
    sections: dict[str, list[dict[str, Any]]] = {}
    with (
        matplotlib.rc_context(STYLE),
        warnings.catch_warnings(),
        written_whole(folder / "figures") as figures,
        written_whole(folder / "tables") as tables,
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables still show such names.
        figures.mkdir()
        tables.mkdir()
        for title, parts in tqdm(sections_of(results).items(), desc="report", unit="section"):
            items = (item for part in parts for item in part(results))
            sections[title] = [_saved(item, figures, tables, ", ".join(marks)) for item in items]
    return {title: items for title, items in sections.items() if items or not SECTIONS[title]}


def _saved(item: Table | Plate, figures: Path, tables: Path, mark: str) -> dict[str, Any]:
    if isinstance(item, Table):
        item.save(tables, mark)
        return {"table": item}
    svg = b64encode(item.save(figures, mark).read_bytes()).decode()
    return {"svg": svg, "name": item.name, "title": item.title, "caption": item.caption}
