import re
from pathlib import Path

import pytest

from edge.cli.main import Commands
from edge.reasons import catalogue

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_reason_is_listed_with_its_verdict():
    page = (ROOT / "docs" / "results.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+)` \| `(\w+)` \|", page, re.MULTILINE))
    assert listed == {code: reason.verdict for code, reason in catalogue().items()}


def test_every_command_is_listed():
    named = set(re.findall(r"`(\w+)", (ROOT / "docs" / "commands.md").read_text()))
    assert set(Commands.table) <= named
