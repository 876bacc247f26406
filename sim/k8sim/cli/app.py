"""The table of commands, and how a command's failure reaches the shell."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, Parameter

from k8sim_events import __version__
from k8sim_events.errors import InputError

BAD_INPUT = 2

COMMANDS = {
    "init": "Write a starter scenario and its manifests here.",
    "run": "Run a scenario, and print a summary.",
    "summary": "Say what went wrong in a stored run, and why.",
    "get": "Show objects as kubectl would at some time.",
    "describe": "Show objects in detail, with their events.",
    "events": "List events as Kubernetes words them.",
    "top": "Show the CPU and memory that pods or nodes use.",
    "why": "Show the chain of causes behind an object's state.",
    "replay": "Replay a production trace, or a recording of your cluster.",
    "study": "Run many seeded trials, and give availability with intervals.",
    "trial": "Run one trial of a study again, with its full log.",
    "audit": "Lose and drain each node and zone, and rank what breaks.",
    "capacity": "Find the fewest nodes with which a scenario's objectives hold.",
    "explain": "Try each unbound pod alone, and show where it fits.",
    "fork": "Branch a stored run: the same past, another future.",
    "report": "Write one HTML page about a stored run.",
    "export": "Write a table as Parquet or CSV.",
    "schema": "Print the JSON Schema of scenario files, for editors.",
}

app = App(
    name="k8sim",
    help="What will my Kubernetes cluster do? Find out without a cluster.",
    version=__version__,
    default_parameter=Parameter(negative=()),
)
for _order, (_name, _help) in enumerate(COMMANDS.items()):
    app.command(f"k8sim.cli.{_name}:{_name}", name=_name, help=_help, sort_key=_order)
app.register_install_completion_command()


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments)
    except InputError as error:
        _refuse(str(error))
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _refuse(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")
    except MemoryError:
        _refuse("out of memory; give it more, or cut down the input")


def _refuse(message: str) -> NoReturn:
    print(f"k8sim: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)
