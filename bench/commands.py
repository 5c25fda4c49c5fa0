"""Whole jobs as a user types them, with one worker and with two."""

import sys
from statistics import median

from bench import ter_corpus
from bench.page import section, table
from bench.setting import FASTNOISE, Setting, run
from bench.timing import measure

TER_PAIRS = 1_000_000


def report(setting: Setting) -> str:
    jobs, runs = setting.whole_jobs(), setting.runs(3)
    words = run(FASTNOISE, "lexicon", setting.plain[0], "--lang=lv", "--min-count=1", "-o-")
    times = measure({job: [FASTNOISE, *jobs[job], "--workers=1"] for job in jobs}, runs)
    rows = [[job, f"{time.cpu:.2f}", f"{time.memory:.0f}"] for job, time in times.items()]
    sizes = [path.stat().st_size for path in setting.plain]
    return section(
        "Whole jobs",
        f"The corpus has {setting.pairs:,} pairs ({sum(sizes) / 1e6:,.0f} MB), with "
        f"{sizes[0] / setting.pairs:.0f} bytes in an average source line and "
        f"{len(words.splitlines()):,} distinct source words. Each command has one worker and its "
        f"default options, and writes to files. Medians of {runs} runs.",
        table(["Command", "CPU, s", "Memory, MB"], rows),
    )


def serial_report(setting: Setting) -> str:
    runs, job, rows = setting.runs(5), setting.whole_jobs()["`augment`, counting included"], []
    for workers in (2, 8):
        command = [sys.executable, "-m", "bench.serial", *job, f"--workers={workers}"]
        times = [list(map(float, run(*command).split())) for _ in range(runs)]
        figures = [(total, 1 - shared / total, writing / total) for total, shared, writing in times]
        total, serial, writing = map(median, zip(*figures, strict=True))
        rows.append([str(workers), f"{total:.2f}", f"{serial:.1%}", f"{writing:.1%}"])
    return section(
        "The serial share",
        "What more cores could not speed up, in `augment` on plain files with its counting. "
        "`bench/serial.py` times the calls in which threads read, count, make noise and write "
        "without Python's lock. All other CPU time counts as serial, start-up included. Writes are "
        "made side by side, but a file system such as ext4 takes those to one file in turn. "
        f"Medians of {runs} runs.",
        table(["Workers", "CPU, s", "Serial share", "Writing"], rows),
    )


def workers_report(setting: Setting) -> str:
    runs, pairs = setting.runs(3), setting.size(TER_PAIRS)
    files = ter_corpus.write(ter_corpus.sentences(setting.data), pairs, setting.work / "pairs")
    discard = ["--lang=lv", "-o/dev/null"]
    jobs = setting.whole_jobs() | {
        "`augment` to `/dev/null`": ["augment", *setting.plain, *discard],
        "the same from `.zst`": ["augment", *setting.compressed, *discard],
        "`noise`, precomputed lexicon": setting.noise(),
        f"`ter` on {pairs:,} sentences": ["ter", *files],
    }
    times = measure(
        {(job, n): [FASTNOISE, *jobs[job], f"--workers={n}"] for job in jobs for n in (1, 2)}, runs
    )
    rows = []
    for job in jobs:
        one, two = times[job, 1], times[job, 2]
        rows.append([job, f"{one.wall:.2f}", f"{two.wall:.2f}", f"{two.memory:.0f}"])
    return section(
        "Workers",
        "These are wall times, including disk writes. More cores were not measured. "
        f"Medians of {runs} runs.",
        table(["Command", "One worker, s", "Two, s", "Memory with two, MB"], rows),
    )
