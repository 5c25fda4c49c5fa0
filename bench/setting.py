"""What the parts of a benchmark run share: the programs, the corpus and a folder to work in."""

import platform
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench import corpus

ROOT = Path(__file__).parent.parent
RELEASE = "4b4fc8d"
PAIRS = 2_000_000
FASTNOISE = Path(sys.executable).with_name("fastnoise")


def run(*command: object, stdin: bytes | None = None) -> bytes:
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
    return done.stdout


def processor() -> str:
    found = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else platform.machine()


def build_release(folder: Path) -> Path:
    """Install the last release from the repository's history, unless that has been done."""
    program = folder / ".venv/bin/fastnoise"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        run("tar", "-xC", folder, stdin=run("git", "-C", ROOT, "archive", RELEASE))
        run(sys.executable, "-m", "venv", folder / ".venv")
        run(folder / ".venv/bin/python", "-m", "pip", "install", f"{folder}[parquet]")
    return program


@dataclass
class Setting:
    data: Path
    work: Path
    release_folder: Path
    shrink: int = 1
    """A trial divides every size by this, and runs each command once."""

    def size(self, full: int) -> int:
        return max(1, full // self.shrink)

    def runs(self, full: int) -> int:
        return full if self.shrink == 1 else 1

    @property
    def pairs(self) -> int:
        return self.size(PAIRS)

    @cached_property
    def release(self) -> Path:
        return build_release(self.release_folder)

    @cached_property
    def plain(self) -> list[Path]:
        return corpus.write(self.data, self.pairs, self.work / "corpus")

    @cached_property
    def compressed(self) -> list[Path]:
        run("zstd", "-T0", *self.plain)
        return [Path(f"{path}.zst") for path in self.plain]

    @cached_property
    def lexicon(self) -> Path:
        path = self.work / "lexicon.tsv"
        run(FASTNOISE, "lexicon", self.plain[0], "--lang=lv", "-o", path)
        return path

    def glossary(self, lexicon: Path, size: int) -> Path:
        """Terms of one to three of the corpus's own words, so that many start or occur in it."""
        words = [line.partition("\t")[0] for line in lexicon.read_text("utf-8").splitlines()]
        chance, terms = random.Random(1), set[str]()
        while len(terms) < size:
            terms.add(" ".join(chance.choices(words, k=chance.randint(1, 3))).title())
        path = self.work / f"terms.{size}.{lexicon.stem}.txt"
        path.write_text("".join(f"{term}\n" for term in sorted(terms)), "utf-8")
        return path

    @cached_property
    def others(self) -> dict[str, Path]:
        """Russian and Turkish text of as many lines."""
        sides = ("ru", "tr")
        return dict(
            zip(
                sides,
                corpus.write(self.data, self.pairs, self.work / "other", 1, sides),
                strict=True,
            )
        )

    def rules(self, name: str, lang: str) -> Path:
        """Return the rules fitted to the training half of a real set."""
        if not (path := self.work / f"{name}.toml").exists():
            run(FASTNOISE, "fit", *self.real(name, lang, "train"), f"--lang={lang}", "-o", path)
        return path

    def real(self, name: str, lang: str, half: str) -> list[Path]:
        return [
            self.data / f"real-noise/{name}.{half}.{side}.{lang}" for side in ("noisy", "clean")
        ]

    def fitted_noise(self) -> list[object]:
        return ["noise", self.plain[1], "--lang=en", "--types", self.rules("rocs", "en")]

    def noise(self, *options: str) -> list[object]:
        return ["noise", self.plain[0], "--lang=lv", "--lexicon", self.lexicon, *options]

    def whole_jobs(self) -> dict[str, list[object]]:
        """The arguments of the commands that start from nothing but the corpus."""
        out = self.work / "out"
        return {
            "`lexicon`": ["lexicon", self.plain[0], "--lang=lv", f"-o{out}.tsv"],
            "`augment`, counting included": [
                *("augment", *self.plain, "--lang=lv"),
                *(f"-o{out}.{side}" for side in corpus.SIDES),
            ],
            "the same from `.zst` to `.zst`": [
                *("augment", *self.compressed, "--lang=lv"),
                *(f"-o{out}.{side}.zst" for side in corpus.SIDES),
            ],
        }
