"""Time `lore report`, and its page in Chromium: `python benchmarks/report_speed.py REPOSITORY`.

Processor time stays comparable on a busy machine. For the page it is that of its main thread.
"""

import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

LORE = Path(sys.executable).with_name("lore")
RUNS = 5


def children_seconds():
    return os.times().children_user + os.times().children_system


def page_seconds(tools):
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "TaskDuration")


def main(folder):
    times = defaultdict(list)

    @contextmanager
    def timed(name, processor):
        used, start = processor(), time.perf_counter()
        yield
        times[name].append((time.perf_counter() - start, processor() - used))

    command = [LORE, "-C", folder, "report"]
    path = Path(subprocess.check_output(command, text=True).strip())
    for _ in range(RUNS):
        with timed("write", children_seconds):
            subprocess.check_output(command)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(RUNS):
            page = browser.new_page()
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable", {"timeDomain": "threadTicks"})
            with timed("load", partial(page_seconds, tools)):
                page.goto(path.as_uri())
            page.wait_for_timeout(2000)
            for typed in ("r", "retry limit vault", "absent"):
                with timed("search", partial(page_seconds, tools)):
                    page.fill("#words", typed)
            page.fill("#words", "")
            for place in (".", "app3", "app3/part7"):
                with timed("choose a place", partial(page_seconds, tools)):
                    page.fill("#place", place)
            page.close()
    print(f"size: {path.stat().st_size / 1e6:.1f} MB")
    for name, pairs in times.items():
        clock, processor = map(median, zip(*pairs, strict=True))
        print(f"{name}: {clock:.2f} s by the clock, {processor:.2f} s of processor time")


if __name__ == "__main__":
    main(sys.argv[1])
