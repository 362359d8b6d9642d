"""`stls match`."""

import io
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from stls.errors import InputError
from stls.files import known, maps, points, write
from stls.files.points import PointFile
from stls.fit import Fit
from stls.matching import match
from stls.numerics.linalg import determinant_sign

from . import progress
from .outputs import NOT_RELIABLE, PICTURES, checked, drafted

_SUFFIXES = {
    "out": write.TABLES,
    "map": (".json",),
    "mapped": (*write.TABLES, write.VECTORS),
    "plot": PICTURES,
}


def main(args: Namespace) -> int:
    outputs = checked(
        args, _SUFFIXES, [path for path in (args.first, args.second, args.known) if path]
    )
    with progress.stages() as stage, progress.logged(args.verbose):
        stage("reading")
        first, second = _read(args)
        pairs = known.read(args.known, first, second) if args.known else None
        try:
            fit = match(
                first.points,
                second.points,
                args.seed,
                method=args.method,
                family=args.family,
                mirror=args.mirror,
                known=pairs,
                progress=stage,
            )
        except InputError as error:
            names = {"Y1": str(first.path), "Y2": str(second.path)}
            raise InputError(re.sub("Y[12]", lambda found: names[found[0]], str(error))) from None
        stage("writing")
        _save(fit, first, second, outputs)
    if not args.out:
        if isinstance(sys.stdout, io.TextIOWrapper):  # as with --out, so that every id survives
            sys.stdout.reconfigure(encoding="utf-8")
        write.print_table(write.pairs(fit, first, second), sys.stdout)
    lines = _summary(fit, first, second)
    if pairs:
        lines.insert(2, f"{args.known}: {len(pairs):,} known pairs{_slips(fit, first, second)}")
    lines += [f"wrote {path}" for path in outputs.values()]
    print("\n".join(lines), file=sys.stdout if args.out else sys.stderr)
    return 0 if fit.reliable else NOT_RELIABLE


def _read(args: Namespace) -> tuple[PointFile, PointFile]:
    ids, columns = args.id or [None], args.columns or [None]
    if max(len(ids), len(columns)) > 2:
        raise InputError("give --id and --columns once for both files, or twice, once for each")
    first = points.read(args.first, ids[0], columns[0])
    second = points.read(args.second, ids[-1], columns[-1])
    return points.reconciled(first, second, chosen=bool(args.columns))


def _save(fit: Fit, first: PointFile, second: PointFile, outputs: dict[str, Path]) -> None:
    with drafted(outputs) as drafts:
        for flag, table in (("out", write.pairs), ("mapped", write.mapped)):
            if flag in drafts:
                write.save_table(table(fit, first, second), drafts[flag])
        if "map" in drafts:
            maps.save(fit, first.names, second.names, drafts["map"])
        if "plot" in drafts:
            from stls.files import picture  # matplotlib loads slower than most matches run

            picture.save(fit, first, second, drafts["plot"])


def _summary(fit: Fit, first: PointFile, second: PointFile) -> list[str]:
    assert fit.confidence is not None
    count = int(np.count_nonzero(fit.pairing >= 0))
    expected, sure = fit.confidence.sum(), np.count_nonzero(fit.confidence >= 0.9)
    alike = len(first.names) == len(second.names)
    mirrored = alike and determinant_sign(fit.R) < 0
    verdict = f"reliable: {fit.reason}" if fit.reliable else f"NOT RELIABLE: {fit.reason}"
    if not (fit.reliable or alike):
        verdict += (
            "; if the files should have the same coordinates, choose them with --columns or --id"
        )
    return [
        *(_description(file, count) for file in (first, second)),
        f"{count:,} pairs: about {expected:,.0f} should be right; {sure:,} are 90% sure",
        *_agreement(fit, first, second),
        f"map: {fit.family}, mirrored" if mirrored else f"map: {fit.family}",
        f"noise: about {fit.noise:.2g}, in the units of {second.path}",
        verdict,
    ]


def _agreement(fit: Fit, first: PointFile, second: PointFile) -> list[str]:
    """With the ids that both files have, which played no part in the pairing."""
    if not (first.id_name and second.id_name):
        return []
    ids = (file.ids.cast("string") for file in (second, first))
    namesakes = pc.index_in(*ids).fill_null(-1).to_numpy()
    both, agree = np.sum(namesakes >= 0), np.sum((namesakes >= 0) & (namesakes == fit.pairing))
    return [f"ids: {both:,} are in both files, and {agree:,} pairs agree with them"] if both else []


def _slips(fit: Fit, first: PointFile, second: PointFile) -> str:
    assert fit.contradicted is not None
    pairs = [f"{first.ids[fit.pairing[row]]} with {second.ids[row]}" for row in fit.contradicted]
    return f"; the map contradicts {_listed(pairs)}" if pairs else ""


def _description(file: PointFile, paired: int) -> str:
    rows = len(file.ids) + len(file.unplaced)
    parts = [
        f"{file.path}: {rows:,} rows, {rows - paired:,} unpaired",
        f"coordinates {_listed(file.names)}",
        f"ids from {file.id_name}" if file.id_name else "rows numbered from 0",
    ]
    if len(file.unplaced):
        parts.append(f"landmarks not placed {_listed(file.unplaced.to_pylist())}")
    if file.skipped:
        parts.append(f"title or comment lines {_listed(file.skipped)}")
    return "; ".join(parts)


def _listed(items: Sequence[object]) -> str:
    shown = items if len(items) <= 4 else [*items[:2], "...", items[-1]]
    return f"{len(items)} ({', '.join(map(str, shown))})"
