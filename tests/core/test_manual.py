import re

import pytest

from tests.support.workstation import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [one for one in targets if not one[0].exists() or (one[1] and one[1] not in anchors(one[0]))] == []


def test_development_maps_every_folder():
    text = (REPOSITORY / "docs/development.md").read_text(encoding="utf-8")
    assert [
        one.parent.name for one in REPOSITORY.glob("doctor/**/__init__.py") if f"{one.parent.name}/" not in text
    ] == []
