import re

import pytest
from support.studies import ROOT

from neurocardiac.config.experiments import resolve_experiments
from neurocardiac.config.files import read_yaml
from neurocardiac.config.reference import reference
from neurocardiac.config.validation import validate

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_config_reference_is_current():
    assert (ROOT / "docs/config.md").read_text(encoding="utf-8") == reference(), "make reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("file", sorted(ROOT.glob("config/*.yaml")), ids=lambda file: file.name)
def test_every_config_is_valid_and_named_for_its_study(file):
    study = validate(read_yaml(file))
    assert resolve_experiments(study) or study.clinical
    assert study.study == {"config": "demo"}.get(file.stem, file.stem)
