"""Turn a verb into a command: `y_flag=` becomes `--y-flag`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import nondetect
from nondetect.cli.output import FORMAT, OUTPUTS, check_outputs, printed
from nondetect.errors import spelt
from nondetect.options import SECTIONS, Choice, Column, Count, InputFile, Number, Option, Switch
from nondetect.results.outputs import OutputFile
from nondetect.verbs import verb_of

METAVARS = {
    Choice: "NAME",
    Column: "COLUMN",
    Count: "N",
    Number: "NUMBER",
    InputFile: "FILE",
    OutputFile: "FILE",
}


class Command(click.Command):
    """Its help lists the options in sections."""

    sections: dict[str, list[click.Parameter]]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, parameters in self.sections.items():
            if records := [row for each in parameters if (row := each.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(records)


def command_for(name: str) -> click.Command:
    verb = verb_of(getattr(nondetect, name))
    options = [option for option in verb.options if option.name != "censored"]  # It takes a list.

    def run(**words: Any) -> None:
        given = {key: x for key, x in words.items() if x is not None and x != ()}
        form = FORMAT.parsed(given.get("format"))
        check_outputs(verb, given)
        with _failing_if_interrupted():
            result = verb.run(given, [FORMAT, *OUTPUTS])
            if "out" not in given:
                click.echo(printed(result, form or "table"), nl=False)

    parameters = {option.name: _parameter(option) for option in [*options, FORMAT, *OUTPUTS]}
    command = Command(name, params=[*parameters.values()], callback=run, help=verb.summary)
    named = [option for option in [*options, FORMAT, *OUTPUTS] if not option.positional]
    command.sections = {
        heading: [parameters[o.name] for o in named if o.section == section]
        for section, heading in SECTIONS.items()
    }
    return command


@contextmanager
def _failing_if_interrupted() -> Iterator[None]:
    """A verb may answer Ctrl-C with what it has. A script must not take that for a finished run."""
    usual, heard = signal.getsignal(signal.SIGINT), []

    def interrupt(number: int, _: object) -> None:
        heard.append(number)
        raise KeyboardInterrupt

    if usual is signal.default_int_handler:  # A background job goes on ignoring it.
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if heard:
        raise click.Abort


def _parameter(option: Option) -> click.Parameter:
    if option.positional:
        return click.Argument([option.name], required=option.required)
    flag, text = f"--{option.name.replace('_', '-')}", spelt(option.help)
    if isinstance(option, Switch):
        switch = f"{flag}/--no-{flag[2:]}" if option.default else flag
        return click.Option([switch, option.name], is_flag=True, default=None, help=text)
    if option.shown_default:
        text += f"  [default: {option.shown_default}]"
    kinds = (word for kind, word in METAVARS.items() if isinstance(option, kind))
    return click.Option(
        [flag, option.name],
        multiple=option.many,
        required=option.required,
        metavar="LIST" if option.many else next(kinds, "TEXT"),
        help=text,
    )
