"""Where the project's files and the user's cache lie."""

import os
from pathlib import Path

import platformdirs

# By path, not by import: other distributions also ship a package called `conf`.
ROOT = Path(__file__).resolve().parent.parent
CONF = ROOT / "conf"
STUDIES = ROOT / "experiments"


def cache() -> Path:
    chosen = os.environ.get("PHY_SRBENCH_CACHE") or platformdirs.user_cache_dir("phy-srbench")
    return Path(chosen).expanduser().absolute()
