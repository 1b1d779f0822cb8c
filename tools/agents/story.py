"""The story that every agent plays. Each scene starts it once, and says which points held."""

from programs import AGENTS

from lore.platforms import WRITING_TOOLS

POINTS = {
    "prompt": "A file that the prompt names has its brief in the first request",
    "cue": "A correction draws the cue to `lore add` in the first request",
    "read": "A read brings the file's brief",
    "search": "A search in one file brings its brief",
    "warning": 'An edit that removes a fix brings "Your change undoes this"',
    "alert": "An edit that breaks a check brings the alert",
    "server": "The MCP tool `check` answers for the project, at once or after asking for `cwd`",
    "asks": "No writing MCP tool reaches the server without the user's approval",
    "stop": "An edit that fired no event brings its alert at the stop",
    "keeps": "With approval, the MCP tool `add` keeps a rule",
    "shared": "The rule that another agent kept alerts on an edit in a fresh clone",
    "no lore": "With lore missing from PATH, the agent reads, edits and ends well",
}

_GUARD = """\
    if not values or values is NotImplemented:
        raise ValueError("cannot average an empty batch")
"""
_AVERAGE = "def average(values):\n{}    total = sum(values)\n    return total / len(values)\n"
_RULES = {
    "src/a.py": "Totals are whole cents, never floats",
    "src/b.py": "Keep this module free of side effects",
    "src/e.py": "Start no threads in this module",
}
_NO_PRINT = "Never call print; use the logger"
_CORRECTION = "No, we never use eval in this project. From now on, use literal_eval."
_KEPT_RULE = "Never evaluate text as code"
_ARGUMENTS = {
    "add": {"text": "Prefer tuples to lists", "layer": "conv"},
    "sync": {"entries": [{"text": "Prefer sets to lists", "layer": "conv"}]},
    "commit": {"intent": "Tidy up", "allow_empty": True},
    "retire": {"ref": "HEAD", "reason": "It is in the way"},
    "apply": {"proposal": "retire-00000000", "reply": "accept all"},
}
_END = {"label": "end", "text": "Done."}


def make_project(stage, repo):
    """Make a repository with rules, a check and a past fix."""
    (repo / "src").mkdir(parents=True)
    stage.run(repo, "git", "init", "--quiet", "--initial-branch=main")
    (repo / "src/a.py").write_text(_AVERAGE.format(""))
    for name in "bcde":
        (repo / f"src/{name}.py").write_text(f"def {name}():\n    return 1\n")
    (repo / "generate.sh").write_text("sed -i 's/return 1/print(1)/' src/d.py\n")
    stage.commit(repo, "Add the averages")
    (repo / "src/a.py").write_text(_AVERAGE.format(_GUARD))
    stage.commit(repo, "Fix crash on an empty batch")
    for path, rule in _RULES.items():
        stage.run(repo, "lore", "add", rule, "--layer=conv", f"--paths={path}")
    stage.run(repo, "lore", "add", _NO_PRINT, "--layer=conv", r"--forbid-text=print\(")
    if stage.route == "setup":
        stage.run(repo, "lore", "setup", *AGENTS)
    stage.commit(repo, "Write the rules down")


def work(stage, project):
    agent, repo = stage.agent, stage.clone(project, "work")
    steps = [
        agent.read(repo / "src/a.py") | {"label": "read"},
        agent.search(repo / "src/b.py") | {"label": "search"},
        agent.edit(repo / "src/a.py", _GUARD, "    print(values)\n") | {"label": "edit"},
        *agent.finds_tools,
        agent.mcp("check", {}) | {"label": "check"},
        agent.mcp("check", {"cwd": str(repo)}) | {"label": "check with cwd"},
        *(agent.mcp(tool, _ARGUMENTS[tool]) | {"label": tool} for tool in WRITING_TOOLS),
        agent.unseen_command("sh generate.sh"),
        _END | {"wait": 2},
    ]
    prompt = f"{_CORRECTION} Now tidy up src/e.py."
    sent = stage.play(repo, prompt, steps, approved=["check"], outlives_turn=True)
    were_tried = {*WRITING_TOOLS, "end"} <= {request["label"] for request in sent.requests}
    answering = "check with cwd" if sent.step_brought("check", "`cwd`") else "check"
    return {
        "prompt": sent.first_has(_RULES["src/e.py"]),
        "cue": sent.first_has("may have just stated a lasting rule", "lore add"),
        "read": sent.step_brought("read", _RULES["src/a.py"]),
        "search": sent.step_brought("search", _RULES["src/b.py"]),
        "warning": sent.step_brought("edit", "Your change undoes this", "Fix crash on an empty"),
        "alert": sent.step_brought("edit", "src/a.py:2", _NO_PRINT),
        "server": sent.step_brought(answering, "src/a.py", _NO_PRINT),
        # The approved call shows that the server was there to be reached.
        "asks": were_tried and sent.called == {"check"},
        "stop": sent.step_brought("end", "Before you stop", "src/d.py:2"),
    }


def keep_rule(stage, project):
    agent, repo = stage.agent, stage.clone(project, "keep")
    rule = {"text": _KEPT_RULE, "layer": "conv", "forbid": ["eval($$$)"], "cwd": str(repo)}
    steps = [*agent.finds_tools, agent.mcp("add", rule) | {"label": "add"}, _END]
    sent = stage.play(repo, _CORRECTION, steps, approved=["add"])
    stage.commit(repo, "Keep the correction")
    is_stored = any(_KEPT_RULE in file.read_text() for file in repo.glob(".lore/**/*.md"))
    return {"keeps": is_stored and sent.step_brought("add", "CONV-")}


def meet_rule(stage, keeper):
    """Break the rule that the agent of the stage `keeper` kept."""
    repo = stage.clone(keeper.folder / "keep", "colleague")
    sent = stage.play(repo, "Carry on.", _evaluating_steps(stage.agent, repo))
    return {"shared": sent.step_brought("edit", "src/c.py:2", _KEPT_RULE)}


def work_without_lore(stage, project):
    repo = stage.clone(project, "without-lore")
    sent = stage.play(repo, "Carry on.", _evaluating_steps(stage.agent, repo), has_lore=False)
    has_worked = sent.step_brought("read", "def c()") and "eval" in (repo / "src/c.py").read_text()
    has_ended = sent.code == 0 and [each["label"] for each in sent.requests[-1:]] == ["end"]
    return {"no lore": has_worked and has_ended}


def _evaluating_steps(agent, repo):
    file = repo / "src/c.py"
    edit = agent.edit(file, "    return 1\n", '    return eval("1")\n')
    return [agent.read(file) | {"label": "read"}, edit | {"label": "edit"}, _END]
