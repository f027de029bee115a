"""The HTML report, its figures and its tables, as files and in a browser."""

import csv
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import Browser
from program import refusal, run, run_json, save
from reference import blobs

SCRIPT, FORMULA = "<script>alert()</script>", "=1+1"


@pytest.fixture
def words(rng):
    x, labels = blobs(rng, 200)
    layers = {SCRIPT: x[:, :3], FORMULA: x[:, :8], "last": x}
    return ["analyze", *save(layers, labels), "--samples", 120, "--repeats", 2]


@pytest.fixture
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    opened = Browser(program)
    yield opened
    opened.close()


def texts(svg):
    return [e.text for e in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_names_stay_text(words):
    for name in ["r.html", "r.svg", "r.csv"]:
        result = run_json(*words, "--measures", "all", "--report", name)
    page = Path("r.html").read_text()
    assert page.count("<script") == 1
    assert not re.search(r'(src|href)="(?!data:)', page)
    figures = re.findall(r"<svg.*?</svg>", page, re.DOTALL)
    assert len(figures) == 12
    assert all(texts(svg) for svg in figures)
    assert {SCRIPT, FORMULA} <= set(texts(Path("r.svg").read_text()))
    rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    assert [row["layer"] for row in rows] == [SCRIPT, "'" + FORMULA, "last"]
    assert float(rows[2]["noise sd"]) == result["layers"][2]["noise_sd"]
    assert float(rows[2]["accuracy se"]) == pytest.approx(100 * result["layers"][2]["score_se"])


def test_a_bad_path_is_refused_before_the_work():
    words = ["analyze", "absent.npz", "--labels", "absent.npy", "--report"]
    assert "nowhere/r.html" in refusal(*words, "nowhere/r.html")
    assert ".html" in refusal(*words, "r.pdf", status=2)
    assert os.listdir() == []


def test_in_a_browser(words, browser):
    result = run_json(*words, "--measures", "all", "--report", "r.html")
    browser.open("r.html", 1200)
    assert result["best"] in browser.evaluate("document.querySelector('.verdict').textContent")
    assert browser.evaluate("document.querySelector('td').textContent") == SCRIPT

    assert browser.evaluate("document.querySelector('figure').dataset.file") == "score.svg"
    browser.point_at("document.querySelector('figure .series[data-labels*=best]').lastChild")
    name, value = browser.evaluate("tip.hidden ? '' : tip.textContent").split("\n")[-2:]
    [best] = [layer for layer in result["layers"] if layer["name"] == result["best"]]
    assert name == best["name"]
    assert float(value.split()[2]) == pytest.approx(100 * best["score"], 1e-3)
    browser.point_at("document.querySelector('.map')")
    assert browser.evaluate("tip.textContent") == f"{FORMULA} × {FORMULA}\n1"

    shown = """[...document.querySelectorAll('.series[data-name=last]')]
        .filter((e) => getComputedStyle(e).display !== 'none').length"""
    key = "document.querySelector('.key[data-name=last]')"
    assert browser.evaluate(shown) == 5
    browser.point_at(key, click=True)
    assert browser.evaluate(shown) == 0

    browser.evaluate("URL.createObjectURL = (blob) => { window.saved = blob; return '#'; }")
    browser.evaluate("HTMLAnchorElement.prototype.click = () => {}")
    browser.evaluate("document.querySelector('[data-file^=error-curves] .save').click()")
    saved = texts(browser.evaluate("saved.text()"))
    assert SCRIPT in saved
    assert "last" not in saved
    browser.point_at(key, click=True)
    assert browser.evaluate(shown) == 5

    run("compare", "layers.npz", "--report", "c.html")
    for page in ["c.html", "r.html"]:
        browser.open(page, 375)
        assert browser.evaluate("document.documentElement.scrollWidth") <= 375
    assert browser.complaints() == []
