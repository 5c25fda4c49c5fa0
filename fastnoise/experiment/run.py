"""Running an experiment's steps, or listing them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fastnoise.experiment.jobs import say
from fastnoise.experiment.placement import place
from fastnoise.experiment.plan import Plan
from fastnoise.experiment.reporting import join_reports, report
from fastnoise.experiment.schema import Config
from fastnoise.experiment.steps import Step
from fastnoise.jobs import Executor, run_jobs
from fastnoise.jobs.lock import folder_lock

STAGES = ("prepare", "train", "decode", "report")


def run(config: Config, output: Path, executor: Executor, until: str = "report") -> None:
    """Do what is missing or changed, up to and including the stage `until`."""
    output = output.absolute()
    placement = place(config, executor, output / ".devices", assume_gpus=until == "prepare")
    plans = [Plan(config, pair, output, placement) for pair in config.pairs]
    setup, *job_stages = _stages(plans, until)
    with folder_lock(output):
        for step in _pending(setup):
            say(step.name)
            step.run()
        for stage in job_stages:
            if jobs := {step.name: step.run for step in _pending(stage)}:
                say(f"Starting {'; '.join(jobs)}")
                run_jobs(jobs, placement.executor, output / "jobs", lambda n, _: say(f"{n}: done"))
        if until != "report":
            return
        for plan in plans:
            say(f"{plan.pair.name}: evaluate")
            report(plan, plan.folder if len(plans) > 1 else output)
        if len(plans) > 1:
            join_reports({plan.pair.name: plan.folder for plan in plans}, output)
    say(f"The report is in {output}")


def describe(
    config: Config, output: Path, executor: Executor, until: str = "report"
) -> Iterator[str]:
    """The lines of a dry run, which writes nothing."""
    output = output.absolute()
    placement = place(config, executor, output / ".devices", assume_gpus=True)
    plans = [Plan(config, pair, output, placement) for pair in config.pairs]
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


def _stages(plans: Sequence[Plan], until: str) -> list[list[Step]]:
    return [
        [step for plan in plans for step in plan.setup],
        [step for plan in plans for step in plan.training],
        [step for plan in plans for step in plan.decoding],
    ][: STAGES.index(until) + 1]


def _pending(steps: Sequence[Step]) -> Iterator[Step]:
    """Lazily, since one step's outputs decide whether the next is done."""
    for step in steps:
        if step.is_done():
            say(f"{step.name}: up to date")
        else:
            yield step
