"""Check that `pip install` needs no compiler on any supported system. This needs `uv` on PATH.

pip takes a library's newest release even if that has no wheel for the system. So the dependencies
are resolved twice, once freely and once from wheels alone, and both must give the same releases.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# Each system's name in uv, and its version if it is macOS.
SYSTEMS = {
    **{
        f"macOS {version} on {chip}": (f"{machine}-apple-darwin", version)
        for chip, machine in (("ARM", "aarch64"), ("Intel", "x86_64"))
        for version in ("13", "14", "15")
    },
    "Windows on x64": ("x86_64-pc-windows-msvc", ""),
    "Linux on x64": ("x86_64-manylinux_2_28", ""),
    "Linux on ARM": ("aarch64-manylinux_2_28", ""),
}


def releases(system, python, *options):
    """Return the chosen releases, each as `name==version`."""
    platform, macos = SYSTEMS[system]
    command = ["uv", "pip", "compile", "pyproject.toml", "--no-header", "--no-annotate"]
    command += ["--python-platform", platform, "--python-version", python]
    command += ["--no-python-downloads", *options]
    variables = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"} if macos else {})
    done = subprocess.run(
        command, cwd=PROJECT, env=variables, capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def fault(system, python):
    try:
        chosen, built = releases(system, python), releases(system, python, "--only-binary", ":all:")
    except subprocess.CalledProcessError as error:
        return error.stderr.strip()
    if chosen == built:
        return None
    return f"pip takes {sorted(chosen - built)}, but the wheels are of {sorted(built - chosen)}"


def main():
    if not shutil.which("uv"):
        sys.exit("This check needs uv on PATH. Run `pipx install uv`.")
    with ThreadPoolExecutor(4) as pool:
        faults = {target: pool.submit(fault, *target) for target in product(SYSTEMS, PYTHONS)}
        for (system, python), found in faults.items():
            verdict = found.result() or "no compiler is needed"
            print(f"{system}, Python {python}: {verdict}", flush=True)
    sys.exit(any(found.result() for found in faults.values()))


if __name__ == "__main__":
    main()
