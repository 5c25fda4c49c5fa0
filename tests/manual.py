"""Running the code blocks of a page of the manual."""

import os
import re
import shlex
import shutil
import subprocess
import sys

from support import EXAMPLES, need, require

BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
RECIPE = re.compile(r"^```(bash|py)\n(.*?)^```", re.DOTALL | re.MULTILINE)
"""A block that needs another tool."""
_MARIAN = f'marian() {{ {shlex.quote(sys.executable)} -m pymarian "$@"; }}\n'
_TOOLS = {
    "pymarian": r"marian train|fastnoise experiment",
    "opustrainer": "opustrainer-train",
    "wordfreq": "wordfreq",
    "accelerate": "t5-small",
    **{it: rf"(import|from) {it}" for it in ("torch", "datasets", "pandas", "polars", "pyspark")},
}


def run_blocks(blocks, folder):
    """Run them in turn beside the example files, and return what each printed."""
    shutil.copytree(EXAMPLES, folder / "examples")
    shutil.copytree(EXAMPLES / "systems", folder / "systems")
    for name in ("corpus.lv", "corpus.en"):
        shutil.copy(EXAMPLES / name, folder)
    env = os.environ | {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONUTF8": "1",
        "HF_HOME": str(folder / "cache"),
        "HF_HUB_OFFLINE": "1",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    if any("t5-small" in code for _, code in blocks):  # a real model, from the usual cache
        env = {name: it for name, it in env.items() if not name.startswith("HF_")}
        env |= {name: it for name, it in os.environ.items() if name.startswith("HF_")}
    printed = []
    for language, code in blocks:
        for package in (it for it, sign in _TOOLS.items() if re.search(sign, code)):
            need(package, load=False)
        require("pyspark" not in code or shutil.which("java"), "needs Java, for Spark")
        is_shell = language in ("sh", "bash")
        (folder / "block").write_text(_MARIAN + code if is_shell else code, "utf-8")
        done = subprocess.run(
            [*(["bash", "-e"] if is_shell else [sys.executable]), "block"],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{code}\n{done.stderr[-3000:]}"
        printed.append(done.stdout)
    return printed
