"""Play one story in real coding agents against a scripted model, and say what the model got."""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import story
from programs import AGENTS
from seal import SYSTEM_PATH, UNSHARE
from stage import Stage

ROOT = Path(__file__).resolve().parents[2]
ROUTES = ("setup", "plugin")
_OLDEST_NODE = 22
_PLUGIN_FILES = (
    ".agents",
    ".*-plugin/*",
    ".github/plugin",
    "gemini-*",
    "hooks",
    "plugins",
    "skills",
)
_CELLS = {True: "ok", False: "FAILED", None: "not run"}


def main():
    options = _parse_arguments()
    agents = [AGENTS[name] for name in dict.fromkeys(options.agents)]
    if missing := _missing_needs(installs=not options.modules):
        sys.exit("make agents needs:\n" + "\n".join(f"- {need}" for need in missing))
    modules = options.modules.resolve() if options.modules else _install(agents)
    if absent := [agent.program for agent in agents if not (modules / agent.program).exists()]:
        sys.exit(f"{modules} must be a node_modules folder that holds {', '.join(absent)}.")
    scratch = Path(tempfile.mkdtemp(prefix="lore-agents-")).resolve()
    rows = [(agent, route) for agent in agents for route in dict.fromkeys(options.routes)]
    stages = [
        Stage(agent, route, scratch / f"{agent.name}-{route}", modules)
        for agent, route in rows
        if route == "setup" or agent.plugin_commands
    ]
    results = _play(stages, scratch, options.jobs)
    _print_table(rows, results, modules)
    has_failed = any(False in points.values() for points in results.values())
    if has_failed or options.keep:
        print(f"\nThe requests and each agent's output are in {scratch}/*/logs.")
    else:
        shutil.rmtree(scratch, ignore_errors=True)
    sys.exit(has_failed or not results)


def _parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", nargs="+", choices=AGENTS, default=list(AGENTS))
    parser.add_argument("--routes", nargs="+", choices=ROUTES, default=ROUTES)
    parser.add_argument("--modules", type=Path, help="a node_modules folder that has the agents")
    parser.add_argument("--jobs", type=int, default=3, help="how many agents run at once")
    parser.add_argument("--keep", action="store_true", help="keep the logs even if all is well")
    return parser.parse_args()


def _missing_needs(installs):
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return ["Linux on x86-64, where it can give each agent a private network"]
    system = {"unshare": "util-linux", "ip": "iproute2"}
    tools = {"node": f"Node {_OLDEST_NODE} or later", "rg": "ripgrep", "git": "git"}
    tools |= {"npm": "Node"} if installs else {}
    absent = {tool: of for tool, of in system.items() if not shutil.which(tool, path=SYSTEM_PATH)}
    absent |= {tool: of for tool, of in tools.items() if not shutil.which(tool)}
    missing = [f"the command `{tool}`, from {package}" for tool, package in absent.items()]
    if "node" not in absent:
        version = subprocess.check_output(["node", "--version"], text=True).strip()
        if int(version[1:].split(".")[0]) < _OLDEST_NODE:
            missing.append(f"Node {_OLDEST_NODE} or later on PATH, not {version}")
    if "unshare" not in absent:
        tried = subprocess.run([*UNSHARE, "true"], env={"PATH": SYSTEM_PATH}, capture_output=True)
        if tried.returncode:
            missing.append(f"permission to run `{' '.join(UNSHARE)}`, as root or in a namespace")
    if found := shutil.which("lore", path=SYSTEM_PATH):
        missing.append(f"no lore at {found}, since one scene runs without it")
    return missing


def _install(agents):
    modules = ROOT / ".venv/agents/node_modules"
    stale = [agent for agent in agents if _installed_version(agent, modules) != agent.version]
    if stale:
        flags = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", "--loglevel=error"]
        packages = [f"{agent.package}@{agent.version}" for agent in stale]
        print("Installing", *packages, flush=True)
        if subprocess.call(["npm", "install", "--prefix", modules.parent, *flags, *packages]):
            sys.exit("npm could not install the agents.")
    return modules


def _installed_version(agent, modules):
    manifest = modules / agent.package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else "unknown"


def _copy_plugins(stage, source):
    """Make a repository of the plugins alone, since some agents copy the whole folder."""
    listed = subprocess.check_output(["git", "ls-files", *_PLUGIN_FILES], cwd=ROOT, text=True)
    for name in listed.splitlines():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    stage.run(source, "git", "init", "--quiet")
    stage.commit(source, "Copy the plugins")


def _play(stages, scratch, jobs):
    """Return the points of each agent and route."""
    for route, stage in {stage.route: stage for stage in stages}.items():
        story.make_project(stage, scratch / f"project-{route}")
        if route == "plugin":
            _copy_plugins(stage, scratch / "lore")

    def alone(stage):
        print(f"Playing {stage.agent.name} by {stage.route}", flush=True)
        if stage.route == "plugin":
            stage.install_plugin(scratch / "lore")
        project = scratch / f"project-{stage.route}"
        scenes = story.work, story.keep_rule, story.work_without_lore
        return {point: held for scene in scenes for point, held in scene(stage, project).items()}

    def after_another(stage):
        ring = [each for each in stages if each.route == stage.route]
        keeper = ring[ring.index(stage) - 1]
        return {"shared": None} if keeper is stage else story.meet_rule(stage, keeper)

    with ThreadPoolExecutor(jobs) as pool:
        first = list(pool.map(alone, stages))
        second = pool.map(after_another, stages)
        return {
            (stage.agent, stage.route): own | shared
            for stage, own, shared in zip(stages, first, second, strict=True)
        }


def _print_table(rows, results, modules):
    table = [["agent", "version", "route", *story.POINTS]]
    for agent, route in rows:
        points = results.get((agent, route))
        cells = [_CELLS[points[point]] if points else "n/a" for point in story.POINTS]
        table.append([agent.name, _installed_version(agent, modules), route, *cells])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print()
    for row in table:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print()
    for point, meaning in story.POINTS.items():
        print(f"{point:8} {meaning}.")
    print("\nn/a: only `setup` serves that agent. not run: it takes two agents on one route.")


if __name__ == "__main__":
    main()
