"""What a file's pod template states at its default, which a typed manifest does not show.

`apply` needs it to set back a field that was changed by hand.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from k8sim.manifests.bundle import StatedDefault
from k8sim.manifests.quantities import pod_spec_of
from k8sim_events.objects.kinds import Manifest


def stated_defaults(body: Any, manifest: Manifest) -> tuple[StatedDefault, ...]:
    if not (found := pod_spec_of(manifest)):
        return ()
    path, given = tuple(found[0].split(".")), msgspec.json.decode(body)
    for key in path:
        given = given and given.get(key)
    return tuple(_omitted(given, msgspec.to_builtins(found[1]), path))


def _omitted(given: Any, typed: Any, path: tuple[str | int, ...]) -> Iterator[StatedDefault]:
    if isinstance(given, list) and isinstance(typed, list | tuple):
        for index, pair in enumerate(zip(given, typed, strict=False)):
            yield from _omitted(*pair, (*path, index))
    elif isinstance(given, dict) and isinstance(typed, dict):
        for key, value in given.items():
            if key in typed:
                yield from _omitted(value, typed[key], (*path, key))
            elif isinstance(value, int) or value == "":  # other text may be a secret
                yield (*path, key), value
