"""The entry point: the commands, and the one place where an error becomes a message and an exit code."""

import errno
import gc
import inspect
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup, TyperOption

from murunner import __version__
from murunner.cli import places, spelling, study, terminal
from murunner.cli.arguments import (
    MergeArguments,
    MutateArguments,
    ReportArguments,
    RunArguments,
    ShowArguments,
)
from murunner.cli.configuration import Arguments, configured
from murunner.engine.options import Generated, Supplied
from murunner.errors import Exit, MurunnerError


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and args[:1] == ["study"]:
            args = study.normalized(args[1:], self.spellings(getattr(self.commands["study"], "commands", {})))
        elif not ctx.resilient_parsing:
            args = spelling.normalized(args, self.spellings(self.commands))
        elif args and args[0] not in self.commands:  # The shell is completing a line of the default command.
            args = [spelling.DEFAULT_COMMAND, *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        default = self.commands[spelling.DEFAULT_COMMAND].shell_complete(ctx, incomplete)
        return list(
            {item.value: item for item in [*super().shell_complete(ctx, incomplete), *default]}.values()
        )

    @staticmethod
    def spellings(commands: Mapping[str, Any]) -> dict[str, spelling.Spellings]:
        return {
            name: {
                word: not option.is_flag
                for option in command.params
                if isinstance(option, TyperOption)
                for word in (*option.opts, *option.secondary_opts)
            }
            for name, command in commands.items()
        }


# Without rich, which would double the time that --help takes.
app = typer.Typer(cls=_Commands, rich_markup_mode=None, pretty_exceptions_enable=False)
app.add_typer(study.app, name="study")


def _command(arguments: type[Arguments]) -> Callable[[Callable[[Arguments], Exit | None]], None]:
    """Register a command whose options are the fields of `arguments`, so that commands can share them."""

    def register(action: Callable[[Arguments], Exit | None]) -> None:
        def invoke(context: typer.Context, **values: Any) -> Exit | None:
            sources = {name: context.get_parameter_source(name) for name in values}
            given = [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]
            return action(configured(arguments(**values), given))

        parameters = [
            inspect.signature(invoke).parameters["context"],
            *inspect.signature(arguments).parameters.values(),
        ]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(action.__name__, help=action.__doc__)(invoke)

    return register


def _print_version(wanted: bool) -> None:
    if wanted:
        terminal.say(f"murunner {__version__}")
        raise typer.Exit


@app.callback()
def _murunner(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Mutation testing whose verdicts equal those of a clean build.

    \b
      murunner mutate                    generate mutants and judge them
      murunner -m mutants -project app   judge your own mutant files
      murunner show Cart.java-IHI-1      see one mutant

    'murunner COMMAND --help' lists the options of a command.
    """


@_command(RunArguments)
def run(arguments: RunArguments) -> Exit:
    """Judge the mutant files that you supply (the default)."""
    from murunner.cli.judging import judge

    return judge(arguments, Supplied(places.absolute(arguments.mutants)))


@_command(MutateArguments)
def mutate(arguments: MutateArguments) -> Exit:
    """Generate mutants and judge them."""
    from murunner.cli.judging import judge

    mutants = Generated(
        places.split_at_commas(arguments.operators) or Generated.operators,
        places.split_at_commas(arguments.target),
        places.split_at_commas(arguments.exclude),
        only_listed=arguments.list_only or arguments.export is not None,
    )
    return judge(arguments, mutants, arguments.export)


@_command(ShowArguments)
def show(arguments: ShowArguments) -> None:
    """Show one mutant: its diff, verdict, tests and log."""
    from murunner.cli import stored

    stored.show(arguments)


@_command(ReportArguments)
def report(arguments: ReportArguments) -> Exit:
    """Write the reports again from the stored results."""
    from murunner.cli import stored

    return stored.report(arguments)


@_command(MergeArguments)
def merge(arguments: MergeArguments) -> Exit:
    """Join the results of the shards of one run."""
    from murunner.cli import merging

    return merging.merge(arguments)


def execute(words: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        code = app(words, prog_name="murunner", standalone_mode=False) or Exit.JUDGED
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Else Python tries again as it exits.
        code = Exit.FAILURE
    except Exception as error:
        message, code = _explain(error)
        if {"-v", "--verbose"} & {*words} and code == Exit.FAILURE:
            traceback.print_exc()
        terminal.complain(message)
    if code == Exit.INTERRUPTED:
        terminal.remark("Interrupted. The verdicts so far are stored, and the same command resumes.")
    return int(code)


def _explain(error: Exception) -> tuple[str, Exit]:
    if isinstance(error, MurunnerError):
        return str(error), error.exit_code
    if isinstance(error, typer.TyperException):
        return error.format_message(), Exit.USAGE
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename2 or error.filename}" if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space" if full else "Put that right"
        return f"{error.strerror}{where}. {remedy}; the same command then resumes.", Exit.FAILURE
    return (
        f"murunner failed with {type(error).__name__}: {error}\n"
        "This is a fault in murunner. Please report it, with the output of the same command under --verbose."
    ), Exit.FAILURE


def main() -> NoReturn:
    gc.set_threshold(100_000)  # Nearly all that a command makes lives to its end.
    for name in ("SIGTERM", "SIGHUP"):
        # nohup asks for SIGHUP to be ignored, and Windows has none.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(execute(sys.argv[1:]))
