"""Holds docs/wrong-pass.md to the scenarios."""

import re
from pathlib import Path

HERE = Path(__file__).parent
PAGE = (HERE.parents[1] / "docs/wrong-pass.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (\d+) \| .+? \| (.+?) \|(.*)\|$", PAGE, re.MULTILINE)
MUST_BE_SCENARIOS = {1, 2, 5, 6, 7, 9, *range(11, 27), 28, 29, 32, 35, 36, 37}


def scenarios_of(row):
    """Their source text, with their parameters."""
    sources = (path.read_text(encoding="utf-8") for path in HERE.glob("test_*.py"))
    blocks = (block for source in sources for block in source.split("\n\n\n"))
    return "".join(block for block in blocks if f"def test_{row:02}_" in block)


def test_every_hazard_is_a_scenario_or_a_stated_limit():
    assert [int(number) for number, _, _ in ROWS] == list(range(1, 38))
    for number, answer, codes in ROWS:
        must_be_tested = int(number) in MUST_BE_SCENARIOS or "**Limit:**" not in answer
        assert scenarios_of(int(number)) or not must_be_tested, f"row {number} has no test"
        for code in re.findall(r"`(\w+)`", codes):
            assert f'"{code}"' in scenarios_of(int(number)), f"row {number} does not test {code}"
