"""Running an experiment's steps, or listing them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fastnoise.corpus.io.output import check_outputs
from fastnoise.experiment.config import files_of
from fastnoise.experiment.folder import RECORD, note_noise_version, with_noise_version
from fastnoise.experiment.jobs import say
from fastnoise.experiment.placement import Placement, place
from fastnoise.experiment.plan import Plan
from fastnoise.experiment.reporting import join_reports, report, report_files
from fastnoise.experiment.schema import Config
from fastnoise.experiment.steps import Step
from fastnoise.parallel.jobs import Executor, run_jobs
from fastnoise.parallel.jobs.lock import folder_lock
from fastnoise.parallel.jobs.worker import GRACE_SECONDS
from marian_runner import GRACE, Model

STAGES = ("prepare", "train", "decode", "report")
_GRACE = GRACE + GRACE_SECONDS  # a stopped job first waits for Marian's checkpoint


def run(
    config: Config,
    output: Path,
    executor: Executor,
    until: str = "report",
    *,
    config_file: Path | None = None,
) -> None:
    """Do what is missing or changed, up to and including the stage `until`."""
    output = output.absolute()
    placement = place(config, executor, output / ".devices", assume_gpus=until == "prepare")
    plans = _plans(config, output, placement, config_file)
    setup, *job_stages = _stages(plans, until)
    with folder_lock(output):
        note_noise_version(plans[0].config, output)
        for step in _pending(setup):
            say(step.name)
            step.run()
        for check in (check for plan in plans for check in plan.checks):
            check()
        for stage in job_stages:
            if jobs := {step.name: step.run for step in _pending(stage)}:
                say(f"Starting {'; '.join(jobs)}")
                run_jobs(jobs, placement.executor, output / "jobs", _say_done, grace=_GRACE)
        if until != "report":
            return
        for plan in plans:
            say(f"{plan.pair.name}: evaluate")
            report(plan, plan.folder if len(plans) > 1 else output)
        if len(plans) > 1:
            join_reports({plan.pair.name: plan.folder for plan in plans}, output)
    say(f"The report is in {output}")


def describe(
    config: Config,
    output: Path,
    executor: Executor,
    until: str = "report",
    *,
    config_file: Path | None = None,
) -> Iterator[str]:
    """The lines of a dry run, which writes nothing."""
    output = output.absolute()
    placement = place(config, executor, output / ".devices", assume_gpus=True)
    plans = _plans(config, output, placement, config_file)
    changing: set[Path] = set()
    for stage in _stages(plans, until):
        for step in stage:
            if changing.isdisjoint(step.inputs) and step.is_done():
                yield f"done   {step.name}"
            else:
                changing.update(step.outputs)
                yield f"to do  {step.name}"
                yield from (f"         {line}" for line in step.details)
    if until == "report":
        yield from (f"to do  {plan.pair.name}: evaluate and report" for plan in plans)


def _plans(
    config: Config, output: Path, placement: Placement, config_file: Path | None
) -> list[Plan]:
    config = with_noise_version(config, output)
    plans = [Plan(config, pair, output, placement) for pair in config.pairs]
    steps = [step for stage in _stages(plans, "report") for step in stage]
    written = {output / RECORD, *(path for step in steps for path in (step.stamp, *step.outputs))}
    for plan in plans:
        written.update(report_files(plan, output), report_files(plan, plan.folder))
        # Training rewrites more in a model's folder than the files that its stamp names.
        trained = (s for group in plan.systems.values() for s in group if not s.table.model)
        written.update(path for s in trained for path in plan.model(s).glob("*.*"))
    # Only a model's own files are read, so the output may be inside the model's folder.
    models = (Model.open(path) for plan in plans for path in plan.outside_models)
    read = [*filter(Path.is_file, files_of(config)), *(f for model in models for f in model.files)]
    check_outputs(sorted(written), [*read, *filter(None, [config_file])])
    return plans


def _stages(plans: Sequence[Plan], until: str) -> list[list[Step]]:
    waves = sorted({wave for plan in plans for wave in plan.training})
    stages = [
        [[step for plan in plans for step in plan.setup]],
        [[step for plan in plans for step in plan.training[wave]] for wave in waves],
        [[step for plan in plans for step in plan.decoding]],
    ]
    return [steps for stage in stages[: STAGES.index(until) + 1] for steps in stage]


def _say_done(name: str, _: object) -> None:
    say(f"{name}: done")


def _pending(steps: Sequence[Step]) -> Iterator[Step]:
    """Yield the steps to run, lazily: one step's outputs decide whether the next is done."""
    for step in steps:
        if step.is_done():
            say(f"{step.name}: up to date")
        else:
            yield step
