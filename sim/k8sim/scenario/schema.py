"""The JSON Schema of scenario files."""

from typing import Any

import msgspec

from k8sim.pools.model import NodePool
from k8sim.scenario.model import Scenario


def scenario_schema() -> dict[str, Any]:
    (scenario, pool), definitions = msgspec.json.schema_components((Scenario, NodePool))
    manifest = {"type": "object", "required": ["kind"]}
    # msgspec cannot state a union of a struct and a dict, so the model leaves these items open.
    cluster = definitions["Scenario"]["properties"]["cluster"]
    cluster["items"] = {"anyOf": [{"type": "string"}, pool, manifest]}
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, **scenario, "$defs": definitions}
