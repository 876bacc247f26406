"""Runs a selector's CEL expression on a device. Importing this loads the CEL runtime."""

import re
from functools import cache, lru_cache
from typing import Any

from k8sim.devices import values
from k8sim_events.errors import RunStopped
from k8sim_events.objects.devices import Attribute, Device

try:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_bindings, ext_lists, ext_optional, ext_strings
except ImportError:  # it is published for Python up to 3.14 only
    raise RunStopped(
        "device selectors need the package cel-expr-python; use Python 3.14 or earlier"
    ) from None

LONGEST = 10 * 1024

_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_DOMAIN_LOOKUP = re.compile(
    rf"{_STRING}|(\bdevice\s*\.\s*(?:attributes|capacity)\s*)\[(\s*(?:{_STRING}|[\w.]+)\s*)\]"
)
_FIELD = re.compile(rf"{_STRING}|//.*|(?<![\w.])device\s*\.\s*(\w+)")
_FIELDS = ("attributes", "capacity", "driver")
_REWORDED = (
    (re.compile(r'.*Key not found in map : "?(.*?)"?$'), r"no such key: \1"),
    (re.compile(r".*No matching overloads found.*"), "no such overload"),
    (re.compile(r"^[A-Z_]+: (?:ERROR: <input>:\d+:\d+: )?| \[[A-Z_]+\]$"), ""),
)


class Faulty(Exception):
    """An expression does not compile, or fails on a device."""


@lru_cache(maxsize=4096)
def compiled(expression: str) -> Any:
    if len(expression.encode()) > LONGEST:
        raise Faulty(f"may not be more than {LONGEST} bytes")
    for name in _FIELD.findall(expression):
        if name and name not in _FIELDS:
            raise Faulty(f"compilation failed: undefined field '{name}'")
    try:
        program = _environment().compile(_DOMAIN_LOOKUP.sub(_or_empty, expression))
    except RuntimeError as error:
        raise Faulty(f"compilation failed: {_reworded(str(error))}") from None
    if program.return_type() not in (cel.Type.BOOL, cel.Type.DYN):
        found = program.return_type().name().lower()
        raise Faulty(f"must evaluate to bool or the unknown type, not {found}")
    return program


def holds(expression: str, device: dict[str, Any]) -> bool:
    """`device` is from `as_variable`."""
    try:
        result = compiled(expression).eval(data={"device": device})
    except RuntimeError as error:  # the runtime's limit on iterations
        raise Faulty(_reworded(str(error))) from None
    if result.type() == cel.Type.ERROR:
        raise Faulty(_reworded(result.value()))
    if result.type() != cel.Type.BOOL:
        found = result.type().name().lower()
        raise Faulty(f"CEL result of type {found} could not be converted to bool")
    return bool(result.value())


def as_variable(driver: str, device: Device) -> dict[str, Any]:
    attributes = {name: _plain(each) for name, each in device.attributes.items()}
    capacity = {name: values.quantity(each.value) for name, each in device.capacity.items()}
    return {
        "driver": driver,
        "attributes": _by_domain(driver, attributes),
        "capacity": _by_domain(driver, capacity),
    }


def _plain(attribute: Attribute) -> object:
    if attribute.version is not None:
        return values.version(attribute.version)
    given = (attribute.int, attribute.bool, attribute.string)
    return next((value for value in given if value is not None), None)


def _by_domain(driver: str, named: dict[str, Any]) -> dict[str, dict[str, Any]]:
    domains: dict[str, dict[str, Any]] = {}
    for qualified, value in named.items():
        domain, _, name = qualified.rpartition("/")
        domains.setdefault(domain or driver, {})[name] = value
    return domains


def _or_empty(found: re.Match[str]) -> str:
    """Upstream's maps give an empty map for a domain that the device lacks."""
    return f"{found[1]}[?{found[2]}].orValue(dyn({{}}))" if found[1] else found[0]


def _reworded(message: str) -> str:
    """As the Go runtime has it, where the difference is known."""
    message = message.partition("\n")[0]
    for form, wording in _REWORDED:
        message = form.sub(wording, message)
    return message


@cache
def _environment() -> Any:
    functions = [
        cel.FunctionDecl(
            name,
            [
                cel.Overload(
                    f"{name} {parameters}",
                    getattr(cel.Type, result),
                    [getattr(cel.Type, each) for each in parameters.split()],
                    is_member=table is values.METHODS,
                    impl=call,
                )
                for parameters in overloads
            ],
        )
        for table in (values.FUNCTIONS, values.METHODS)
        for name, (call, result, overloads) in table.items()
    ]
    extensions = [
        ext_bindings.ExtBindings(),
        ext_lists.ExtLists(),
        ext_optional.ExtOptional(),
        ext_strings.ExtStrings(),
    ]
    variables = {"device": cel.Type.Map(cel.Type.STRING, cel.Type.DYN)}
    return cel.NewEnv(variables=variables, extensions=extensions, functions=functions)
