"""The command line: options in, result out."""

import atexit
import gc
import io
import os
import shlex
import sys
import warnings
from contextlib import suppress

import click

import nondetect
from nondetect.errors import InputError, NondetectError, SetupError, caller


class Verbs(click.Group):
    """Builds a verb's command only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["app", *nondetect.VERBS]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[:1] == ["compare"]:  # R takes longer to start than all else, so it goes first.
            from nondetect.bridges import r

            with suppress(SetupError):
                r.warm_up()
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from nondetect.cli.command import command_for

        if cmd_name == "app":
            return app
        return command_for(cmd_name) if cmd_name in nondetect.VERBS else None


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nondetect")
def verbs() -> None:
    """Analyse exposure and environmental data with non-detects."""


@click.command()
@click.option("--port", metavar="N", help="The port to listen on. By default, any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def app(port: str | None, no_browser: bool) -> None:
    """Open a page in the browser that runs every analysis."""
    nondetect.app(port=port, no_browser=no_browser)


def main() -> None:
    """Exits with 2 for bad input, 1 for any other failure and 130 after Ctrl-C."""
    # The arrays here are too small for BLAS threads, which only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects come from imports and are never garbage. Searching them costs a fifth of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    caller.set("shell")
    # Windows would otherwise write a pipe or a file in a code page that lacks most characters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = lambda message, *_: click.echo(f"warning: {message}", err=True)
    try:
        verbs(prog_name="nondetect", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except MemoryError:
        sys.exit("error: The job needs more memory than there is.")
    except (NondetectError, OSError) as error:
        click.echo(f"error: {error}", err=True)
        if isinstance(error, InputError) and error.questions:
            command = shlex.join(["nondetect", *sys.argv[1:], *error.words_to_complete])
            click.echo(f"Complete this command:\n  {command}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
