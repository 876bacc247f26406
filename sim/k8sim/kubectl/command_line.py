"""From the text of a step to its verb, arguments and flags.

An error here never repeats more of the text than a name: the rest may hold a secret.
"""

import argparse
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from k8sim.kubectl.flags import GLOBAL, Flag
from k8sim_events.errors import InputError, located
from k8sim_events.wording import suggest

LONGEST_TEXT = 64 * 1024
_GLOBAL_SWITCHES = {f"--{flag.name}" for flag in GLOBAL if flag.bare}
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>"}


@dataclass
class CommandLine:
    verb: str
    arguments: list[str]
    given: list[tuple[Flag, str]]
    """The flags as they were written, in order."""
    trailing: list[str]
    """What follows `--`."""
    flags: dict[str, Flag]

    def __getitem__(self, name: str) -> Any:
        """A flag's value. None for one that this command does not have."""
        if (flag := self.flags.get(name)) is None:
            return None
        values = [_convert(flag, text) for given, text in self.given if given is flag]
        if not values:
            return flag.default
        return values if flag.repeats else values[-1]

    def rewrite(self, name: str, change: Callable[[str], str]) -> None:
        self.given = [(f, change(text) if f.name == name else text) for f, text in self.given]

    def __str__(self) -> str:
        flags = [f"--{flag.name}={text}" for flag, text in self.given]
        trailing = ["--", *self.trailing] if self.trailing else []
        return shlex.join([*self.verb.split(), *self.arguments, *flags, *trailing])


def split_words(text: str) -> tuple[list[str], list[str]]:
    """The words before `--` and after it, with a shell's quoting."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"a command may have {LONGEST_TEXT} characters; apply a file instead")
    if not text.replace("\n", "").replace("\t", "").replace("\r", "").isprintable():
        raise InputError("the command holds a character that cannot be printed; take it out")
    try:
        words = shlex.split(text.replace("\\\n", ""))
    except ValueError:
        raise InputError("the command has a quotation or an escape that is never closed") from None
    end = words.index("--") if "--" in words else len(words)
    if operators := _SHELL_OPERATORS.intersection(words[:end]):
        raise InputError(f"there is no shell to read {min(operators)!r}; write one command a step")
    return words[words[:1] == ["kubectl"] : end], words[end + 1 :]


def take_word(words: list[str]) -> str:
    """Remove and return the first word that is neither a flag nor its value, as cobra does."""
    is_value = False
    for index, word in enumerate(words):
        if is_value:
            is_value = False
        elif not word.startswith("-"):
            return words.pop(index)
        elif "=" not in word and word not in _GLOBAL_SWITCHES:
            is_value = word.startswith("--") or len(word) == 2
    return ""


def parse(verb: str, flags: tuple[Flag, ...], words: list[str], trailing: list[str]) -> CommandLine:
    parser = _parser(flags)
    # argparse would give `--force` the next word as its value, where kubectl wants `=`.
    spelt = [parser.spelt_out.get(word, word) for word in words]
    found, arguments = parser.parse_known_args(spelt, argparse.Namespace(given=[]))
    for word in arguments:
        if word.startswith("-"):
            name = shown(word) if word.startswith("--") else word[:2]
            known = [f"--{known}" for known in parser.flags]
            raise InputError(f"{verb} has no flag {name}{suggest(name, known)}")
    for flag, text in found.given:
        _convert(flag, text)
    return CommandLine(verb, arguments, found.given, trailing, parser.flags)


def shown(word: str) -> str:
    """A word without any value that it carries."""
    return word.partition("=")[0][:60]


def _convert(flag: Flag, text: str) -> Any:
    with located(f"--{flag.name}"):
        return flag.convert(text)


class _Record(argparse.Action):
    def __call__(self, parser: object, found: Any, value: Any, spelling: object = None) -> None:
        flag: Flag = self.const
        # argparse drops a value of `--`, and hands over an empty list in its place.
        found.given.append((flag, value if isinstance(value, str) else flag.bare))


class _Parser(argparse.ArgumentParser):
    def __init__(self, flags: tuple[Flag, ...]) -> None:
        super().__init__("kubectl", add_help=False, allow_abbrev=False)
        self.flags = {flag.name: flag for flag in (*GLOBAL, *flags)}
        self.spelt_out = {
            f"--{f.name}": f"--{f.name}={f.bare}" for f in self.flags.values() if f.bare
        }
        for flag in self.flags.values():
            self._declare(f"--{flag.name}", flag, None)
            if flag.short:
                self._declare(f"-{flag.short}", flag, 0 if flag.bare else None)
            if flag.short and flag.bare:
                for value in ("true", "false"):
                    self.spelt_out[f"-{flag.short}={value}"] = f"--{flag.name}={value}"

    def _declare(self, spelling: str, flag: Flag, nargs: Any) -> None:
        self.add_argument(spelling, action=_Record, const=flag, nargs=nargs, dest="given")

    def error(self, message: str) -> NoReturn:
        name, _, problem = message.removeprefix("argument ").partition(": ")
        if problem == "expected one argument":
            raise InputError(f"{name} needs a value; write {name}=VALUE")
        raise InputError("a group of short flags cannot be read; write each flag on its own")


_parser = cache(_Parser)
