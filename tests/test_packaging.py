import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = [*project["dependencies"], *extras["cluster"], *extras["formats"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    imported = set()
    for path in [*ROOT.glob("stls/**/*.py"), *ROOT.glob("experiments/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    libraries, homes = imported - sys.stdlib_module_names - {"stls"}, packages_distributions()
    assert "numpy" in libraries
    assert {canonicalize_name(homes[name][0]) for name in libraries} <= declared
