"""A command whose --help shows the common options first, and the others in groups."""

import click

_COMMON = "Common options"
_GROUPS = {
    "Models": "prompt beams cpu chat-option key-variable concurrency timeout batch-lines",
    "Kept translations": "depends fresh export",
    "More noise options": "always epoch keyboard prob rate rates edits-per-line tokenized protect "
    "no-protection noise-version",
    "Metrics and gates": "metric lower-is-better resamples max-ter max-bleu-drop max-drop "
    "no-worse-than gate-on",
    "Columns and records": "column alignments field reference-field real-field corrected-field "
    "format lang-field unknown-lang tag-field bad-lines",
    "Shards and jobs": "shards shard shard-suffix file-list jobs executor partition time memory "
    "cpus gpus slurm-option",
    "Other options": "edits stats compression-level workers quiet debug help",
}
_HEADINGS = {f"--{name}": heading for heading, names in _GROUPS.items() for name in names.split()}
_FEW = 10


class Grouped(click.Command):
    """An option that no group names is a common one."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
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
