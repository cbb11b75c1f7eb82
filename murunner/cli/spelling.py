"""Reading a command line as MuRunner's users write it, which typer alone gets wrong."""

from collections.abc import Collection, Mapping, Sequence

from murunner.errors import UsageError
from murunner.phrases import did_you_mean

DEFAULT_COMMAND = "run"
STANDALONE = ("--version", "--install-completion", "--show-completion")
HELP = ("-h", "-help", "--help")

# Each spelling of each option, and whether it takes a value.
Spellings = Mapping[str, bool]


def normalized(words: Sequence[str], commands: Mapping[str, Spellings]) -> list[str]:
    """The same command line with the command first, and each value in a word of its own.

    typer would read `-m=DIR` as the value `=DIR`, and the typo `-modle x` as `-m odle x`.
    """
    every = {name: valued for spellings in commands.values() for name, valued in spellings.items()}
    options: list[tuple[str, str | None]] = []
    operands: list[str] = []
    literal: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            literal = list(rest)
        elif word[:2] in every and word[2:].isdecimal():  # As in -j4.
            options.append((word[:2], word[2:]))
        elif word.startswith("-") and word != "-":
            name, equals, value = word.partition("=")
            options.append((name, value if equals else next(rest, None) if every.get(name) else None))
        else:
            operands.append(word)

    if standalone := [name for name, _ in options if name in STANDALONE]:
        return standalone[:1]
    named = _command(operands, commands)
    command = named or DEFAULT_COMMAND
    if any(name in HELP for name, _ in options):
        return [named, "--help"] if named else ["--help"]

    line = [command]
    for name, given in options:
        _check(name, given, command, commands)
        line += [name] if given is None else [name, given]
    return [*line, "--", *operands[bool(named) :], *literal]


def _command(operands: Sequence[str], commands: Collection[str]) -> str | None:
    first = next(iter(operands), "")
    if first in commands:
        return first
    # No test class is named like a command with a slip of the finger.
    if first.isalpha() and first.islower() and (hint := did_you_mean(first, commands, cutoff=0.66)):
        raise UsageError(f"There is no command {first}.{hint}")
    return None


def _check(name: str, value: str | None, command: str, commands: Mapping[str, Spellings]) -> None:
    spellings = commands[command]
    if name not in spellings:
        if owners := [other for other in commands if name in commands[other]]:
            raise UsageError(f"{name} is an option of 'murunner {owners[0]}', not of 'murunner {command}'.")
        hint = did_you_mean(name, spellings) or f" 'murunner {command} --help' lists the options."
        if name[:2] in ("-D", "-P"):
            hint = f" To pass it to Maven, write --maven-arg={name}{'' if value is None else '=...'}"
        raise UsageError(f"There is no option {name}.{hint}")
    if not spellings[name] and value is not None:
        raise UsageError(f"{name} takes no value.")
    if spellings[name] and (not value or (value in spellings and name != "--maven-arg")):
        raise UsageError(f"{name} needs a value. See 'murunner {command} --help'.")
