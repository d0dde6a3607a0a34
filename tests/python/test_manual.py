"""Runs the manual's commands as they are written, on a loopback site in place of example.org."""

import json
import os
import re

import pytest
from conftest import BLOOMFRONT, ROOT, run


def shell_blocks(page):
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def run_block(block, site, folder):
    script = block.replace("https://example.org/", site).replace("example.org", "127.0.0.1")
    path = f"{BLOOMFRONT.parent}:{os.environ['PATH']}"
    return run("bash", "-euo", "pipefail", "-c", script, cwd=folder,
               env=os.environ | {"PATH": path, "TMPDIR": str(folder / "site")}).stdout


@pytest.fixture
def small_site(site, tmp_path):
    """Two pages and a broken link, since these commands keep the default delay."""
    (tmp_path / "site/0.html").write_text('<a href="1.html">on</a><a href="gone.html">gone</a>')
    (tmp_path / "site/1.html").write_text('<a href="gone.html">gone</a>')
    return site


def test_the_readme(small_site, tmp_path):
    start, tour = shell_blocks("README.md")
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    assert "Finished" in run_block(start.replace("scripts/test\n", ""), small_site, tmp_path)
    records = (tmp_path / "crawl-127.0.0.1/crawl.jsonl").read_text().splitlines()
    assert [json.loads(record)["status"] for record in records] == [200, 200, 404]

    output = run_block(tour, small_site, tmp_path)
    assert "probably seen" in output and "Reached scope.max-pages" in output
    assert output.endswith("\nhttp://a.test/\n")


def test_the_recipe_for_broken_links(small_site, tmp_path):
    run(BLOOMFRONT, "crawl", small_site, "--dir", tmp_path, "--output.links",
        "--politeness.delay", "0")
    recipe = next(block for block in shell_blocks("docs/crawling.md") if "broken" in block)
    root = small_site.removesuffix("0.html")
    assert run_block(recipe, small_site, tmp_path).splitlines() == [
        f"{root}{page}.html\t{root}gone.html" for page in (0, 1)]


def test_links_between_pages_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            assert not anchor or anchor in anchors(target), (page, name, anchor)
