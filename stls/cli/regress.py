"""`stls regress`."""

from argparse import Namespace

from stls.errors import InputError
from stls.files import linked, write
from stls.linkage import regress

from . import progress
from .outputs import NOT_RELIABLE, PICTURES, checked, drafted


def main(args: Namespace) -> int:
    outputs = checked(args, {"out": write.TABLES, "plot": PICTURES}, [args.file])
    with progress.stages() as stage:
        stage("reading")
        file = linked.read(args.file, args.x, args.y, args.blocks, args.id)
        stage("fitting")
        try:
            result = regress(
                file.X, file.Y, file.blocks, args.x_noise, args.wrong, args.level, args.seed
            )
        except InputError as error:
            raise InputError(f"{args.file}: {error}") from None
        stage("writing")
        with drafted(outputs) as drafts:
            if "out" in drafts:
                write.save_table(linked.links(result, file), drafts["out"])
            if "plot" in drafts:
                from stls.files import forest  # matplotlib loads slower than most fits run

                forest.save(result, file, drafts["plot"])
    parts = [f"{file.path}: {len(file.ids):,} rows"]
    parts += [] if file.blocks is None else [f"blocks: {file.blocks.max() + 1:,}"]
    parts += [f"ids from {file.id_name!r}" if file.id_name is not None else "rows numbered from 0"]
    parts += [f"title or comment lines: {len(file.skipped)}"] * bool(file.skipped)
    wrote = (f"wrote {path}" for path in outputs.values())
    print("; ".join(parts), "", result.summary(), *wrote, sep="\n")
    return 0 if result.reliable else NOT_RELIABLE
