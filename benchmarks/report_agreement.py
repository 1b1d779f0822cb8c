"""Compare the page with the brief: `python benchmarks/report_agreement.py REPOSITORY...`.

For 100 random files, the page in Chromium must start with the lines of `lore brief FILE`, in their
order. Give it a fresh clone to time a first report.
"""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from lore import Project
from lore.brief.render import CUT_MARK

FILES = 100
READ_LINES = """(path) => {
  const field = document.getElementById("place");
  field.value = path;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return [...document.querySelectorAll("#list .card")].flatMap((card) => {
    const lines = [...card.querySelectorAll(".lines dd")];
    if (!lines.length) return [[card.dataset.id, card.querySelector("h3").textContent]];
    return lines.map((line) => [line.querySelector(".ref").textContent, line.textContent]);
  });
}"""


def letters(text):
    return "".join(filter(str.isalnum, text.removesuffix(CUT_MARK)))


def is_same(told, shown):
    return told.ref == shown[0] and letters(told.text) in letters(shown[1])


def compare(page, folder):
    project, start = Project.open(folder), time.perf_counter()
    report = project.report()
    print(f"{folder}: the report took {time.perf_counter() - start:.1f} s")
    for warning in report.warnings:
        print(f"  warning: {warning}")
    page.goto(Path(report.path).as_uri())
    listed = subprocess.check_output(["git", "-C", folder, "ls-files", "-z"], text=True)
    files = [name for name in listed.split("\0") if Path(folder, name).is_file()]
    chosen = random.Random(0).sample(files, min(FILES, len(files)))
    agreeing = lines = found = fixes = 0
    for name in chosen:
        told, shown = project.brief(name).items, page.evaluate(READ_LINES, name)
        lines += len(told)
        fixes += sum(line.section == "fixes" for line in told)
        found += sum(any(is_same(line, each) for each in shown) for line in told)
        if len(shown) >= len(told) and all(map(is_same, told, shown)):
            agreeing += 1
        else:
            print(f"  differs: {name}")
    print(f"  {agreeing} of {len(chosen)} files start with their brief, in its order")
    print(f"  {found} of {lines} lines are on the page; {fixes} of the lines are past fixes")
    return agreeing == len(chosen)


def main(folders):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        results = [compare(page, folder) for folder in folders]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
