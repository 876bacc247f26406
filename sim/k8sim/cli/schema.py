"""`k8sim schema`."""


def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    import msgspec

    from k8sim.scenario.schema import scenario_schema

    print(msgspec.json.format(msgspec.json.encode(scenario_schema()), indent=1).decode())
