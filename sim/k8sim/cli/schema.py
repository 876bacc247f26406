"""`k8sim schema`."""

from k8sim.cli.printing import print_json


def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from k8sim.scenario.schema import scenario_schema

    print_json(scenario_schema(), indent=1)
