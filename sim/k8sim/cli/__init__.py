"""The command line. Each command is a module, imported only when it is asked for."""

import gc
import os
import sys
import traceback
from io import TextIOWrapper

from k8sim.garbage import rare_collections

CRASHED = 70
INTERRUPTED = 130


def script() -> None:
    """The `k8sim` command. The process ends with it, so nothing need be freed."""
    if isinstance(sys.stdout, TextIOWrapper):  # JSON and CSV are UTF-8; a terminal may not be
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a pool that nothing uses
    with rare_collections():
        try:
            from k8sim.cli.app import main  # here, since Ctrl-C may come while it loads

            main()
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except Exception:  # Python's own exit code, 1, would read as an objective not met
            traceback.print_exc()
            sys.exit(CRASHED)
        finally:
            gc.freeze()
