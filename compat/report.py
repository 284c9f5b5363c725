"""Opens reports in headless Chromium, and fails on a console error, a request, or a name that became markup.

Usage: python compat/report.py target/release/ferine [FOLDER]

With a folder, the pages and a screenshot of each are kept there.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import quoteattr

from playwright.sync_api import Browser, Page, sync_playwright

EXAMPLE = Path(__file__).resolve().parent.parent / "xml-examples" / "dengue.xml"
TAXON = '"></svg><script>console.error("taxon")</script>'
COLUMN = '"><script>console.error("column")</script><img src=absent.png>'
TAXA, COLUMNS, TREES, ROWS = 2000, 300, 30, 1000


def run(ferine: str, folder: Path, *arguments: str) -> None:
    outcome = subprocess.run([ferine, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    if outcome.returncode != 0:
        sys.exit(f"ferine {' '.join(arguments)} failed:\n{outcome.stderr}")


def report_on_example(ferine: str, folder: Path) -> list[Path]:
    """The pages of two chains and of a test for temporal signal, with a taxon and a column that look like markup."""
    xml = EXAMPLE.read_text().replace('"D4Brazi82"', quoteattr(TAXON)).replace('"kappa"', quoteattr(COLUMN))
    (folder / "dengue.xml").write_text(xml)
    run(ferine, folder, "-seed", "1", "--chains", "2", "--chain-length", "20000", "dengue.xml")
    run(ferine, folder, "report", "dengue.xml")
    run(ferine, folder, "bets", "dengue.xml", "--seed", "1", "--clock", "strict", "--error", "2")
    run(ferine, folder, "report", "dengue.bets")
    return [folder / "dengue.html", folder / "dengue.bets" / "report.html"]


def random_tree(shape: random.Random, noise: random.Random) -> str:
    quoted = [f"'{TAXON}'", *(f"sample{number}" for number in range(1, TAXA))]
    clades = [(name, shape.uniform(0, 10)) for name in quoted]
    while len(clades) > 1:
        pair = [clades.pop(shape.randrange(len(clades))) for _ in range(2)]
        height = max(height for _, height in pair) + noise.expovariate(2)
        clades.append(("(" + ",".join(f"{text}:{height - below}" for text, below in pair) + ")", height))
    return clades[0][0]


def report_on_large_run(ferine: str, folder: Path) -> Path:
    noise = random.Random(1)
    trees = (f"tree STATE_{state} = {random_tree(random.Random(2), noise)};\n" for state in range(TREES))
    (folder / "large.trees").write_text(f"#NEXUS\nBegin trees;\n{''.join(trees)}End;\n")
    header = ["state", COLUMN, *(f"rate{number}" for number in range(1, COLUMNS))]
    rows = ([str(state), *(f"{noise.lognormvariate(0, 0.5):.5}" for _ in range(COLUMNS))] for state in range(ROWS))
    (folder / "large.log").write_text("".join("\t".join(row) + "\n" for row in [header, *rows]))
    run(ferine, folder, "report", "large.log", "large.trees")
    return folder / "large.html"


def visit(browser: Browser, file: Path) -> tuple[Page, list[str]]:
    """Opens a file. The list grows with each message on the console and each request for anything else."""
    page = browser.new_page(offline=True, viewport={"width": 1000, "height": 1200})
    faults: list[str] = []
    page.on("console", lambda message: faults.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: faults.append(f"console: {error}"))
    page.on("request", lambda sent: faults.append(f"request: {sent.url}") if sent.url != file.as_uri() else None)
    page.goto(file.as_uri())
    return page, faults


def check_that_faults_are_seen(browser: Browser, folder: Path) -> None:
    control = folder / "control.html"
    control.write_text(COLUMN)
    _, faults = visit(browser, control)
    if "console: column" not in faults or not any(fault.startswith("request") for fault in faults):
        sys.exit(f"a page with a script and an image gave only {faults}")


def check(browser: Browser, file: Path) -> None:
    started = time.monotonic()
    page, faults = visit(browser, file)
    seconds = time.monotonic() - started
    page.screenshot(path=file.with_suffix(".png"))
    for summary in page.locator("summary").all():
        summary.click()
    page.locator("footer").scroll_into_view_if_needed()
    drawn, tabled = ("\n".join(page.locator(parts).all_text_contents()) for parts in ["svg", "table"])
    if TAXON not in drawn or COLUMN not in tabled:
        faults.append("the taxon or the column is not there as text")
    if page.locator("script, img").count() > 0:
        faults.append("a name became an element")
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("the page is wider than the window")
    if faults:
        sys.exit("\n".join([f"{file}:", *faults]))
    print(f"{file.name}: {file.stat().st_size / 1e6:.2f} MB, opened in {seconds:.1f} s")


def main() -> None:
    chromium = shutil.which("chromium")
    if len(sys.argv) not in (2, 3) or chromium is None:
        sys.exit(f"{__doc__}\nIt needs Debian's chromium.")
    ferine = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(sys.argv[2] if len(sys.argv) == 3 else scratch).resolve()
        folder.mkdir(exist_ok=True)
        browser = playwright.chromium.launch(executable_path=chromium)
        check_that_faults_are_seen(browser, folder)
        for file in [*report_on_example(ferine, folder), report_on_large_run(ferine, folder)]:
            check(browser, file)
    print("Chromium opens each report without an error or a request, and names stay text.")


if __name__ == "__main__":
    main()
