import csv
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import runner
from runner.tracking import tracking_uri
from tests.support import free_port, mlflow_server

HOSTILE = r"=1+1 <img src=x onerror=alert(1)> \input{x} $_^%&| 日本"
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture
def report(cli, polynomial, faulty):
    for degree, seed in [(3, 0), (3, 1), (2, 0)]:
        runner.run(polynomial, f"backend.degree={degree}", problem="t_cos", seed=seed)
    runner.run(faulty, "backend.fault=raise", problem="t_cos")
    Path(f"{HOSTILE}.csv").write_text(
        '"<b>θ</b> [deg]",y\n' + "".join(f"{x},{np.sin(x)}\n" for x in range(9))
    )
    runner.run(polynomial, data=f"{HOSTILE}.csv", experiment=HOSTILE)
    assert cli("report", "--out", "out").status == 0
    return Path("out").absolute()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.route(
            lambda url: not url.startswith(("file:", "http://127.0.0.1")), lambda r: r.abort()
        )
        yield page
        browser.close()


def rows(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def test_settings_are_not_pooled_and_failures_count(report):
    assert {row[1]: row[3:6] for row in rows(report / "rates.csv")[1:]} == {
        "faulty": ["0 of 1", "0% (0%–79%)", "1 crashed"],
        "polynomial backend.degree=2": ["0 of 1", "0% (0%–79%)", "1 wrong"],
        "polynomial backend.degree=3": ["2 of 2", "100% (34%–100%)", "2 exact"],
    }


def test_no_cell_starts_like_a_spreadsheets_formula(report):
    cells = [cell for path in report.glob("*.csv") for row in rows(path) for cell in row]
    assert f"'{HOSTILE}" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles(report):
    line = [
        "pdflatex",
        "-halt-on-error",
        "-no-shell-escape",
        "-interaction=nonstopmode",
        "tables.tex",
    ]
    done = subprocess.run(line, cwd=report, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]


@needs_browser
def test_the_page_stands_alone_and_shows_text_as_text(report, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((report / "index.html").as_uri())
    assert requests == [page.url]
    assert HOSTILE in page.inner_text("#formulas")
    assert page.locator("#formulas img, #formulas b").count() == 0
    assert page.locator("#formulas math msup").first.bounding_box()["height"] > 0
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") >= 7


@needs_browser
def test_the_printed_link_opens_the_run_in_mlflow(polynomial, folder, page):
    result, port = runner.run(polynomial, problem="t_cos"), free_port()
    with mlflow_server(tracking_uri(), folder / "artifacts", port):
        page.goto(result.url.replace("5000", str(port), 1))
        page.get_by_text("t_cos polynomial seed 0").first.wait_for(timeout=90_000)
        page.get_by_text("fit_seconds").first.wait_for()
        assert "recovered" in page.inner_text("body")


def test_each_study_gets_its_figure(cli, polynomial):
    for problem, noise, window in [("t_cos", 0, "[10,60]"), ("t_theta", 0.1, "[60,120]")]:
        runner.run(polynomial, f"sampling.window={window}", problem=problem, noise=noise)
    cli("report")
    drawn = {path.stem for path in Path("report").glob("*.png")}
    assert drawn == {"leaderboard", "noise", "truncation", "representation", "figure1", "figure2"}


def test_an_empty_store_is_an_error(cli):
    assert "no runs to report" in cli("report").err
