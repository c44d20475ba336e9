"""Installs one conda-forge package: `python -m likewise.local.conda SPEC PREFIX DOWNLOADS`."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler


async def install(spec: str, prefix: Path, downloads: Path) -> None:
    if prefix.exists():
        shutil.rmtree(prefix)
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    finally:
        failure = sys.exception()
        if failure:
            print(failure, file=sys.stderr, flush=True)
        # Rattler's threads can abort the interpreter as it finalizes, so it is not given the chance.
        os._exit(1 if failure else 0)
