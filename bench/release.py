"""Each kind of job beside the last release, so that none gets slower unnoticed."""

from bench import noise, realism, records, ter_corpus
from bench.page import section, table
from bench.setting import FASTNOISE, RELEASE, Setting
from bench.timing import medians, take_turns, times_as_fast

_SCRIPT = """
import sys, itertools, fastnoise
noiser = fastnoise.Noiser("lv", sys.argv[3], lexicon=sys.argv[2])
"""
_LINES = (
    'lines = [it[:-1] for it in itertools.islice(open(sys.argv[1], encoding="utf-8"), 500_000)]\n'
)
_ARROW = """
import pyarrow as pa, pyarrow.compute as pc
text = pa.array([open(sys.argv[1], "rb").read()], pa.large_binary())
noiser.batch(pc.split_pattern(text, b"\\n").values.view(pa.large_string()))
"""
_CALLS = {
    "Python: a call a line": (_LINES + "list(map(noiser, lines, itertools.count()))", "paper"),
    "Python: one batch": (_LINES + "noiser.batch(lines)", "paper"),
    "Python: `robust` on an Arrow array, reading included": (_ARROW, "robust"),
}


def _jobs(setting: Setting) -> dict[str, list[object]]:
    work, ready = setting.work, ["--lang=lv", "--lexicon", setting.lexicon]
    robust, jobs = [*ready, "--types=robust"], {}
    for suffix, path in records.write(setting, setting.size(records.RECORDS)).items():
        field = [] if suffix == "tsv" else ["--field=lv"]
        job = ["noise", path, *field, *robust]
        jobs[f"`noise --types robust`, {records.FORMATS[suffix]}"] = job
    jobs |= {f"`noise`, {name}": job for name, job in noise.noise_jobs(setting).items()}
    jobs |= {", ".join(key): job for key, job in noise.language_jobs(setting).items()}
    jobs |= setting.whole_jobs()
    jobs["`augment --types robust`, ready lexicon"] = ["augment", *setting.plain, *robust, "-o-"]
    jobs["`stream --types robust`"] = ["stream", *setting.plain, *robust]
    fit = ["fit", *setting.real("rocs", "en", "train"), "--lang=en", "-o"]
    for text, size in ((ter_corpus.sentences, 1_000_000), (ter_corpus.paragraphs, 10_000)):
        pair = ter_corpus.write(text(setting.data), setting.size(size), work / text.__name__)
        jobs[f"`ter`, {text.__name__}"] = ["ter", *pair]
    jobs = {name: [*job, "--workers=1"] for name, job in jobs.items()}
    pairs = setting.size(realism.FITTED_PAIRS[0])
    return jobs | {
        "`fit` to `rocs`": [*fit, work / "fitted.toml"],
        f"`fit` to {pairs:,} pairs": realism.fit_job(setting, pairs),
        "Start-up: `noise` on no lines": ["noise", "--lang=lv", "--types=latinize"],
    }


def report(setting: Setting) -> str:
    runs, jobs, rows = setting.runs(3), _jobs(setting), []
    for name in (*jobs, *_CALLS):
        commands = {
            program: [program, *jobs[name]]
            if name in jobs
            else [
                program.with_name("python"),
                "-Pc",
                _SCRIPT + _CALLS[name][0],
                setting.plain[0],
                setting.lexicon,
                _CALLS[name][1],
            ]
            for program in (FASTNOISE, setting.release)
        }
        now, then = take_turns(commands, runs).values()
        figures = medians(now).cpu, medians(then).cpu, times_as_fast(now, then)
        rows.append([name, *(f"{each:.2f}" for each in figures)])
    return section(
        "Beside the last release",
        f"Each job has one worker, and takes turns with {RELEASE}. Medians of {runs} runs.",
        table(["Job", "CPU, s", f"{RELEASE}, s", "Times as fast"], rows),
    )


def realism_report(setting: Setting) -> str:
    rows, kinds = [], ("dose", "hit", "js", "line", "auc")
    for name, (lang, what) in (realism.SETS | realism.OTHER_SCRIPTS).items():
        now, then = (
            realism.judge_robust(setting, program, name, lang)
            for program in (FASTNOISE, setting.release)
        )
        cells = (f"{realism.mean_of(now, it)} / {realism.mean_of(then, it)}" for it in kinds)
        rows.append([what, *cells])
    return section(
        "Realism beside the last release",
        f"Each cell shows `--types robust` now / in {RELEASE}.",
        table(["Real text", *kinds], rows),
    )
