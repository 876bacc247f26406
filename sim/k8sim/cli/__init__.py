"""The command line. Each command is a module, imported only when it is asked for."""

from k8sim.cli.app import main, script

__all__ = ["main", "script"]
