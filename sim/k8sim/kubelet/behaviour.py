"""What a manifest cannot say of a pod: how long it takes, how it ends and what it uses."""

from typing import Annotated, Any

import msgspec

from k8sim.engine.distributions import Span
from k8sim.kubelet.usage import Usage, curve_of
from k8sim_events.durations import parse_duration
from k8sim_events.errors import InputError
from k8sim_events.objects.quantity import Quantity, amount
from k8sim_events.objects.selectors import parse_selector

NEVER = "never"
_LARGEST_IMAGE = 2**40


class Script(
    msgspec.Struct, rename="kebab", forbid_unknown_fields=True, frozen=True, omit_defaults=True
):
    """Each field is also the annotation `sim/<field>`. None leaves it to the manifest."""

    startup: Span | None = None
    """From bind to Ready, or `never`."""
    answers_after: Span | None = None
    """From the main container's start until it answers, or `never`. Its probes decide the rest."""
    hangs_after: Span | None = None
    """From Ready until the main container stops answering, or `never`."""
    shutdown: Span | None = None
    """From deletion to removal, within the grace period; `never` uses all of that."""
    run_for: Span | None = None
    """From Ready until the main container exits, or `never`."""
    exit_code: Annotated[int, msgspec.Meta(ge=0, le=255)] | None = None
    init: Span | None = None
    """How long each init container runs, or `never` if the first does not end."""
    pull: Span | None = None
    """How long an image takes to pull, or `never` if it cannot be pulled."""
    image_size: Quantity | None = None
    usage: Usage | None = None

    def __post_init__(self) -> None:
        try:
            self._check()
        except InputError as error:
            raise ValueError(str(error)) from None  # to which msgspec adds the place

    def _check(self) -> None:
        if self.startup and self.answers_after:
            raise InputError(
                "give either `startup`, which fixes when the pod is Ready, or `answers-after`, "
                "which leaves that to its probes"
            )
        spans = self.startup, self.answers_after, self.hangs_after, self.shutdown, self.run_for
        for span in (*spans, self.init, self.pull):
            if isinstance(span, str) and span != NEVER:
                parse_duration(span)
        if (
            self.image_size is not None
            and not 0 <= amount("memory", self.image_size) <= _LARGEST_IMAGE
        ):
            raise InputError("an image's size must be from 0 to 1Ti")
        if self.usage is not None and not isinstance(self.usage, str):
            curve_of(self.usage)


class Behaviour(Script, frozen=True):
    """An item of a scenario's `pods:` list: a script for the pods that it selects."""

    selector: str = ""
    namespace: str = ""
    image: str = ""
    """A pattern such as `shop/web:v2*`, which one of the pod's images must match."""

    def _check(self) -> None:
        super()._check()
        parse_selector(self.selector)

    def files(self) -> list[str]:
        """The paths whose text the kubelet must be given."""
        return [self.usage] if isinstance(self.usage, str) else []


BLANK = Script()


def overlay(*scripts: Script) -> Script:
    """One script, in which the last to give a field decides it."""
    given: dict[str, Any] = {}
    for script in scripts:
        if script.startup or script.answers_after:  # two ways to say one thing
            given.update(startup=None, answers_after=None)
        for field in Script.__struct_fields__:
            if (value := getattr(script, field)) is not None:
                given[field] = value
    return Script(**given)
