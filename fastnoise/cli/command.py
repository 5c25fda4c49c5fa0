"""What all commands do with their options: group them in --help, and notice repeated ones."""

from collections import Counter

import click

from fastnoise.errors import UsageError, warn

_COMMON = "Common options"
_GROUPS = {
    "Models": "prompt beams cpu max-new-tokens chat-option key-variable concurrency timeout "
    "batch-lines",
    "Cached and saved translations": "resume reuse depends fresh export",
    "More noise options": "always epoch keyboard prob rate rates edits-per-line tokenized protect "
    "terms no-protection",
    "Metrics and gates": "metric lower-is-better resamples no-worse-than gate-on min-bleu "
    "min-kept max-ter max-bleu-drop max-drop",
    "Columns and records": "column alignments field reference-field real-field corrected-field "
    "clean-field clean-column target-field target-column format lang-field unknown-lang "
    "tag-field bad-lines concat file-list",
    "Shards and jobs": "shards shard shard-suffix jobs executor partition time memory "
    "cpus gpus slurm-option",
    "Other options": "edits stats compression-level workers quiet debug help",
}
_HEADINGS = {f"--{name}": heading for heading, names in _GROUPS.items() for name in names.split()}
_FEW = 10


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click would silently keep the last value of an option that takes one."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["given"] = [option.name for option in given]
        ctx.meta["arguments"] = list(args)
        for option, times in Counter(given).items():
            is_single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if times > 1 and is_single:
                flag = max(option.opts, key=len)
                if option.metavar == "PATH":
                    raise UsageError(f"{flag} takes one path; give it once.")
                warn(f"{flag} takes one value, so only the last counts.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """An option that no group names is a common one."""
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        if len(options) <= _FEW:
            super().format_options(ctx, formatter)
            return
        for heading in (_COMMON, *_GROUPS):
            rows = [
                row
                for option in options
                if _HEADINGS.get(max(option.opts, key=len), _COMMON) == heading
                and (row := option.get_help_record(ctx))
            ]
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)
