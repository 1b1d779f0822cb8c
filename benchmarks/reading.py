"""Count how many guidance lines of real histories come back whole from `lore log`.

The count shares no code with lore: it takes every line that starts with a guidance key, also
after a literal backslash-n, with its indented continuation.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict

LINE = re.compile(r"^(Constraint|Rejected|Directive): *(\S.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def written(repo):
    for entry in output("git", "-C", repo, "log", "-z", "--format=%H%n%B").split("\0"):
        commit, _, message = entry.partition("\n")
        message = re.sub(r"(\\n)+(?=[A-Z][\w-]+: )", "\n", message)
        for key, value in LINE.findall(message):
            yield commit, key.lower(), " ".join(value.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+")
    for repo in parser.parse_args().repos:
        read = defaultdict(set)
        log = output(sys.executable, "-m", "lore", "-C", repo, "log", "--json")
        for record in json.loads(log)["results"]:
            for key, values in record["trailers"].items():
                read[key].update(values if isinstance(values, list) else [])
        lines = list(written(repo))
        missed = [line for line in lines if line[2] not in read[line[1]]]
        print(f"{repo}: {len(lines) - len(missed)} of {len(lines)} lines whole")
        for commit, key, value in missed:
            print(f"  {commit[:7]} {key}: {value}")


if __name__ == "__main__":
    main()
