"""Each kind of job beside the last release, so that none gets slower unnoticed."""

from bench import evaluate, records, ter_corpus
from bench.noise import OPTIONS
from bench.page import section, table
from bench.realism import files
from bench.setting import FASTNOISE, RELEASE, Setting, processor, run
from bench.timing import measure

_SCRIPT = """
import sys, itertools, fastnoise
noiser = fastnoise.Noiser("lv", lexicon=sys.argv[2])
lines = [line[:-1] for line in itertools.islice(open(sys.argv[1], encoding="utf-8"), 500_000)]
"""
_CALLS = {
    "Python: a call a line": "list(map(noiser, lines, itertools.count()))",
    "Python: one batch": "noiser.batch(lines)",
}


def _jobs(setting: Setting) -> dict[str, list[object]]:
    work, ready = setting.work, ["--lang=lv", "--lexicon", setting.lexicon]
    jobs = {f"`noise`, {name.strip('*')}": setting.noise(*it) for name, it in OPTIONS.items()}
    fit = ["fit", *files(setting, "rocs", "train"), "--lang=en", "-o"]
    run(FASTNOISE, *fit, rules := work / "release.toml")
    jobs["`noise`, fitted rules"] = ["noise", setting.plain[1], "--lang=en", "--types", rules]
    for suffix, path in records.write(setting, setting.size(records.RECORDS)).items():
        field = [] if suffix == "tsv" else ["--field=lv"]
        jobs[f"`noise`, {records.FORMATS[suffix]}"] = ["noise", path, *field, *ready]
    jobs |= setting.whole_jobs()
    jobs["`stream`"] = ["stream", *setting.plain, *ready]
    for text, size in ((ter_corpus.sentences, 1_000_000), (ter_corpus.paragraphs, 10_000)):
        pair = ter_corpus.write(text(setting.data), setting.size(size), work / text.__name__)
        jobs[f"`ter`, {text.__name__}"] = ["ter", *pair]
    jobs = {name: [*job, "--workers=1"] for name, job in jobs.items()}
    return jobs | {
        "`fit` to `rocs`": [*fit, work / "fitted.toml"],
        "`evaluate`": evaluate.prepare(setting, work / "release")[0],
        "Start-up: `noise` on no lines": ["noise", "--lang=lv", "--types=latinize"],
    }


def report(setting: Setting) -> str:
    runs, jobs, rows = setting.runs(7), _jobs(setting), []
    for name in (*jobs, *_CALLS):
        commands = {
            program: [program, *jobs[name]]
            if name in jobs
            else [
                program.with_name("python"),
                "-Pc",
                _SCRIPT + _CALLS[name],
                setting.plain[0],
                setting.lexicon,
            ]
            for program in (FASTNOISE, setting.release)
        }
        now, then = measure(commands, runs).values()
        rows.append([name, f"{now.cpu:.2f}", f"{then.cpu:.2f}", f"{then.cpu / now.cpu:.2f}"])
    return section(
        "Beside the last release",
        f"The jobs above, in turns with {RELEASE}, on this processor: {processor()}. "
        f"Medians of {runs} runs.",
        table(["Job", "CPU, s", f"{RELEASE}, s", "Times as fast"], rows),
    )
