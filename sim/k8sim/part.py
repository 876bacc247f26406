"""What the parts of a scenario have in common."""

from typing import TypeAlias

import msgspec

Duration: TypeAlias = str | int
"""A Go duration. The only number that passes is 0."""


class Part(
    msgspec.Struct, rename="kebab", forbid_unknown_fields=True, omit_defaults=True, kw_only=True
):
    """Keys are spelt with hyphens, and an unknown one is an error."""
