"""pyproject.toml declares exactly the packages that the source imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import PROJECT


def test_the_declared_packages_are_the_imported_ones():
    modules = set()
    for file in (PROJECT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
        modules.update(re.findall(r'import_module\(f?"(\w+)', file.read_text(encoding="utf-8")))
    foreign = {name.partition(".")[0] for name in modules} - {"lore", *sys.stdlib_module_names}
    providers = packages_distributions()
    imported = {canonicalize_name(providers[name][0]) for name in foreign}
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    # A requirement with a marker only bounds a version on some system.
    declared = [each for each in map(Requirement, project["dependencies"]) if not each.marker]
    assert imported == {canonicalize_name(each.name) for each in declared}
