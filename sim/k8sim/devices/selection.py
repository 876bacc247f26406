"""Which devices a selector accepts, worked out once for each distinct device."""

from collections.abc import Hashable
from typing import Any

from msgspec.structs import astuple

from k8sim_events.objects.devices import Device


class Traits:
    """All that a selector can see of a device. Devices that look alike share one."""

    def __init__(self, driver: str, device: Device) -> None:
        self._driver = driver
        self._device = device
        self._variable: dict[str, Any] = {}
        self._verdicts: dict[str, bool | str] = {}

    def verdict(self, expression: str) -> bool | str:
        """Text says why the expression fails on this device."""
        if expression not in self._verdicts:
            from k8sim.devices import expressions  # loads the CEL runtime

            try:
                self._variable = self._variable or expressions.as_variable(
                    self._driver, self._device
                )
                self._verdicts[expression] = expressions.holds(expression, self._variable)
            except (expressions.Faulty, ValueError) as fault:
                self._verdicts[expression] = str(fault)
        return self._verdicts[expression]

    def attribute(self, qualified_name: str) -> Hashable:
        """Equal for attributes of one type and value; None if the device lacks it."""
        attributes = self._device.attributes
        short = qualified_name.removeprefix(f"{self._driver}/")
        found = attributes.get(qualified_name) or attributes.get(short)
        return found and astuple(found)
