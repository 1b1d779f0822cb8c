"""Show in a scratch repository what lore says with no set-up, and how it keeps a correction."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

START = """\
def fetch(session, url):
    response = session.get(url, headers=auth_headers())
    return response.json()
"""
RETRY = """\
    if response.status_code == 401:
        time.sleep(1)
        response = session.get(url, headers=auth_headers(), timeout=5)
"""
FIXED = START.replace("    return", RETRY + "    return")
HISTORY = [
    ("2024-03-04", START, "wip"),
    (
        "2024-08-19",
        FIXED,
        "Retry once on 401\n\nThe provider rejects a new token for about a second.",
    ),
    ("2025-02-11", "CACHE = shelve.open('responses')\n" + FIXED, "Cache responses on disk"),
    (
        "2025-02-13",
        FIXED,
        'Revert "Cache responses on disk"\n\nUsers saw each other\'s data, because the key '
        "was only the URL.",
    ),
]


def run(folder: Path, *command: str, day: str = "2025-03-01", exits: int = 0) -> None:
    """The user's own git settings, such as signing and hooks, stay out of the example."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env[f"GIT_{role}_NAME"], env[f"GIT_{role}_EMAIL"] = "Dev", "dev@example.com"
        env[f"GIT_{role}_DATE"] = f"{day}T12:00:00Z"
    if subprocess.run(command, cwd=folder, env=env, check=False).returncode != exits:
        sys.exit(f"{shlex.join(command)} did not exit with {exits}")


def show_lore(folder: Path, *words: str, exits: int = 0) -> None:
    print(f"\n$ lore {shlex.join(words)}", flush=True)
    run(folder, sys.executable, "-m", "lore", *words, exits=exits)


def make_example(folder: Path) -> None:
    """Make a few ordinary commits, and then an edit that takes out the fix among them."""
    client = folder / "src" / "client.py"
    client.parent.mkdir()
    for day, text, message in HISTORY:
        client.write_text(text)
        run(folder, "git", "add", ".")
        run(folder, "git", "commit", "-qm", message, day=day)
    client.write_text(START)


def show_correction(folder: Path) -> None:
    run(folder, "git", "restore", ".")
    print('\nLater you correct your agent: "No! We never cache with shelve. Remember that."')
    print("It words the rule, and with your yes it runs this.")
    rule = "Never cache with `shelve`, since users would share its entries"
    show_lore(folder, "add", rule, "--paths", "src/**", "--forbid", "shelve.open($$$)")
    run(folder, "git", "add", ".")
    run(folder, "git", "commit", "-qm", "Keep the rule on caches")
    print("\nA colleague's agent never heard you, and writes src/users.py.")
    print("Its hook runs this check after the edit.")
    (folder / "src" / "users.py").write_text("USERS = shelve.open('users')\n")
    show_lore(folder, "check", exits=1)


def main() -> None:
    print("This scratch repository has four ordinary commits, no records and no set-up.")
    print("An edit has just removed a retry that looked needless.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(folder, "git", "-c", "init.defaultBranch=main", "init", "-q")
        make_example(folder)
        print("\n$ git diff", flush=True)
        run(folder, "git", "--no-pager", "diff")
        show_lore(folder, "brief", "--diff")
        show_correction(folder)
    print('\nTry it on a repository of your own: make run ARGS="-C PATH brief FILE"')


if __name__ == "__main__":
    main()
