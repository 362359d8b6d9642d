"""Compose an experiment's config from YAML files and overrides, and refuse what is wrong.

The result is a plain dict, which a results file carries whole.
"""

import json
import math
import re
import warnings
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from stls.errors import InputError, require

from . import values
from .grid import AXES, GROUPS, Config, axes
from .panels import PANELS, split

SHIPPED = Path(str(files("stls.conf")))
MAX_ROWS = 10_000_000

_KEYS = ("title", "x", "hold", "plots", "solvers", "replicates", "seed", *AXES, *GROUPS)
_SOLVER_KEYS = ("function", "options", "true_map", "matrices", "label", "colour", "marker")


def available(folder: Path, group: str = "") -> dict[str, Path]:
    """The YAML files of a group by name. The user's `folder` shadows the shipped ones."""
    paths = [path for root in (SHIPPED, folder) for path in sorted((root / group).glob("*.yaml"))]
    return {path.stem: path for path in paths if path.stem != "base"}


def read(path: Path) -> dict[str, Any]:
    try:
        content = OmegaConf.to_container(OmegaConf.load(path))
    except (YAMLError, OmegaConfBaseException, OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {_one_line(error)}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold `key: value` lines")
    return {str(key): value for key, value in content.items()}


def resolve(name: str, overrides: Sequence[str] = (), folder: Path = SHIPPED) -> Config:
    """The checked config of an experiment, given by name or as the path of its YAML file."""
    if name.endswith(".yaml"):
        if not Path(name).is_file():
            raise InputError(f"no such file: {name}")
        name, folder = Path(name).stem, Path(name).parent
    folder = folder.resolve()
    require(name, available(folder), "experiment")
    config = _build(name, overrides, folder)
    shadowed = folder != SHIPPED and name in available(SHIPPED)
    altered = overrides or (shadowed and config != _build(name, (), SHIPPED))
    return {"name": f"{name}-{tag(config)}" if altered else name, "experiment": name, **config}


def tag(content: Any) -> str:
    """What sets an altered run's files apart, so that they never replace the paper's."""
    return sha256(json.dumps(content).encode()).hexdigest()[:8]


def _build(name: str, overrides: Sequence[str], folder: Path) -> Config:
    settings = _settings(overrides)
    choices = {group: str(settings.pop(group)) for group in GROUPS if group in settings}
    for group, choice in choices.items():
        require(choice, available(folder, group), group)
    base = read(folder / "base.yaml") if (folder / "base.yaml").is_file() else {}
    own = read(available(folder)[name])
    config = _compose(name, base, choices, folder)
    for source in (base, own, settings):
        given = [key for key in ("sigma", "snr") if source.get(key) is not None]
        if len(given) == 2:
            raise InputError("give sigma or snr, not both: snr is 1 / sigma^2")
        if given:
            config["snr" if given == ["sigma"] else "sigma"] = None
    for key, value in settings.items():
        group, _, option = key.rpartition(".")
        if group and not (isinstance(config[group], dict) and option in config[group]):
            raise InputError(
                f"{key} needs map={'general' if option == 'condition' else 'rotation'}"
            )
        (config[group] if group else config)[option] = value
    config = _interpolated(config, name)
    _check_sweep(config)
    _check_plots(config)
    names = config["solvers"] if isinstance(config["solvers"], list) else [config["solvers"]]
    config["solvers"] = {str(solver): _solver(str(solver), folder) for solver in names}
    rows = (
        config["replicates"] * len(config["solvers"]) * math.prod(map(len, axes(config).values()))
    )
    if not 0 < rows <= MAX_ROWS:
        raise InputError(f"the sweep has {rows:,} rows; it must have from 1 to {MAX_ROWS:,}")
    return config


def _settings(overrides: Sequence[str]) -> dict[str, Any]:
    settings = {}
    for override in overrides:
        key, equals, text = override.lstrip("+").partition("=")
        if not equals:
            raise InputError(f"an override is key=value, not {override!r}")
        require(key, _KEYS, "key")
        if key in settings:
            raise InputError(f"{key} is given twice; to sweep it, write {key}=a,b")
        settings[key] = _literal(text) if key == "title" else values.parse(key, text)
    return settings


def _literal(title: str) -> str:
    """Escape all but references to keys, so that a title from the command line stays text."""
    keys = "|".join(map(re.escape, _KEYS))
    return re.sub(rf"(\\*)\$\{{(?!(?:{keys})\}})", r"\1\1\\${", title)


def _compose(name: str, base: Config, choices: dict[str, str], folder: Path) -> Config:
    """An experiment over the user's `base` over the shipped one, with `${...}` left as it is."""
    root = {"defaults": ["stls_base", name, "_self_"], "hydra": {"searchpath": ["pkg://stls.conf"]}}
    try:
        ConfigStore.instance().store("stls_base", _over_shipped(base, folder / "base.yaml"))
        ConfigStore.instance().store("stls_root", root)
        with (
            warnings.catch_warnings(action="ignore"),
            initialize_config_dir(str(folder if folder.is_dir() else SHIPPED), version_base=None),
        ):
            composed = compose("stls_root", [f"{group}={pick}" for group, pick in choices.items()])
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(f"cannot compose {name}: {_one_line(error.__cause__ or error)}") from None
    config: Any = OmegaConf.to_container(composed)
    # A group chosen on the command line replaces the experiment's own values for that group.
    return config | {group: read(available(folder, group)[pick]) for group, pick in choices.items()}


def _over_shipped(base: Config, path: Path) -> Config:
    """Hydra would let the user's base hide the shipped one, and all the keys that it leaves out."""
    shipped, picks = read(SHIPPED / "base.yaml"), dict[str, Any]()
    for key in base:
        require(key, [*shipped, *GROUPS], f"key in {path},")
    if not isinstance(own := base.get("defaults", []), list):
        raise InputError(f"the defaults of {path} must be a list")
    for entry in [*shipped["defaults"], *own]:
        if isinstance(entry, dict):
            picks |= {str(group).removeprefix("override "): pick for group, pick in entry.items()}
        elif entry != "_self_":
            raise InputError(f"the defaults of {path} may only choose a {', '.join(GROUPS)}")
    return shipped | base | {"defaults": [*({g: pick} for g, pick in picks.items()), "_self_"]}


def _interpolated(config: Config, name: str) -> Config:
    """Last, so that `${n}` sees the overrides."""
    if "${" not in repr(config):  # OmegaConf takes seconds over a long range
        return config
    try:
        resolved: Any = OmegaConf.to_container(OmegaConf.create(config), resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"cannot compose {name}: {_one_line(error)}") from None
    return resolved


def _check_sweep(config: Config) -> None:
    for key in config:
        require(key, [known for known in _KEYS if "." not in known], "key")
    for group in GROUPS:
        if not isinstance(config[group], dict):
            raise InputError(f"choose a {group} with `defaults: [override {group}: NAME]`")
        if len(config[group]) != 1:
            raise InputError(f"{group} takes one option, not {', '.join(config[group]) or 'none'}")
        for option, value in config[group].items():
            require(f"{group}.{option}", AXES, "key")
            config[group][option] = values.numbers(f"{group}.{option}", value)
    for key in ("n", "p", "corruption", "sigma" if config["snr"] is None else "snr"):
        if not (key == "sigma" and values.OVER_N.fullmatch(str(config[key]))):
            config[key] = values.numbers(key, config[key])
    for key in ("replicates", "seed"):
        config[key] = values.number(key, config[key])
    if min(config["n"]) <= max(config["p"]):
        raise InputError(f"n must exceed p, but n = {min(config['n'])} and p = {max(config['p'])}")


def _check_plots(config: Config) -> None:
    if config["x"] is not None:
        require(str(config["x"]), AXES, "x axis")
    if not isinstance(config["hold"], dict):
        raise InputError("hold must map keys to values, as in {n: 300}")
    for key, value in config["hold"].items():
        require(str(key), AXES, "key in hold,")
        values.number(key, value)
    plots = config["plots"]
    if not isinstance(plots, dict) or not all(
        str(name).isidentifier() and isinstance(panels, list | None)
        for name, panels in plots.items()
    ):
        raise InputError("plots must map plain names to lists of panels, as in {main: [loss]}")
    config["plots"] = {name: panels for name, panels in plots.items() if panels}
    for panels in config["plots"].values():
        for panel in panels:
            name, axis = split(str(panel))
            require(name, [*PANELS, "recovery"], "panel")
            require(axis or "n", AXES, "x axis")
        if "recovery" in panels and len(panels) > 1:
            raise InputError("the recovery map needs a plot of its own")


def _solver(name: str, folder: Path) -> dict[str, Any]:
    paths = available(folder, "solver")
    require(name, paths, "solver")
    solver = read(paths[name])
    for key in solver:
        require(key, _SOLVER_KEYS, f"key in {paths[name].name},")
    if not (
        isinstance(solver.get("function"), str) and isinstance(solver.get("options", {}), dict)
    ):
        raise InputError(f"{paths[name]} needs `function: module.name`, and any options as a map")
    values.number("matrices", solver.get("matrices", 0))
    if not solver["function"].startswith("stls."):
        solver["folder"] = str(folder)
    return solver


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split("\n\n")[0].split())
