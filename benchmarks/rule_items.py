"""Count the list items of real rule files that `query` finds.

The items are found without lore's parser: each is a line that starts with a bullet or a number,
outside front matter and code fences. One is found if a query of its first words gives, among its
first results, a document's statement that has those words in order.
"""

import argparse
import random
import re
from pathlib import Path

from lore import Project

MOST_ITEMS, WORDS_ASKED, RESULTS = 60, 12, 10
NOT_PROSE = r"(?ms)\A---\n.*?^---$|^[ \t]*```.*?^[ \t]*```"
ITEM = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] )?(.*\w.*)"


def words(text):
    return re.findall(r"[^\W_]+", text.lower())


def items(root, files):
    """Yield the file and the first words of each item, up to the target of its first link."""
    for file in files:
        text = (root / file).read_text(errors="replace")
        for item in re.findall(ITEM, re.sub(NOT_PROSE, "", text)):
            yield file, " ".join(item.partition("](")[0].split()[:WORDS_ASKED])


def hits(project, question):
    return [e for e in project.query(question, limit=RESULTS).results if e.source == "document"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    chance, total, total_found = random.Random(1), 0, 0
    for root in parser.parse_args().checkouts:
        project = Project.open(root)
        files = [each.file for each in project.doctor().documents if each.genre != "adr"]
        listed = [item for item in items(root, files) if words(item[1])]
        sample, found = chance.sample(listed, min(len(listed), MOST_ITEMS)), 0
        for file, item in sample:
            sought = " ".join(words(item))
            if any(sought in " ".join(words(hit.text)) for hit in hits(project, item)):
                found += 1
            else:
                print(f"  missed in {file}: {item}")
        print(f"{root.name}: {found} of {len(sample)}, sampled from {len(listed)}")
        total, total_found = total + len(sample), total_found + found
    print(f"All: {total_found} of {total}")


if __name__ == "__main__":
    main()
