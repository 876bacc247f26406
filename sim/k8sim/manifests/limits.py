"""How much input is accepted. Each limit is well above real use."""

JSON_BYTES = 4 * 2**30
"""Of one file, once unpacked. 150,000 pods as kubectl indents them take about 3 GiB."""
YAML_BYTES = 512 * 2**20
TEXT_BYTES = 256 * 2**20
"""Of a load curve, a usage table or an add-on's settings."""
PACKING_RATIO = 300
"""Of a large .gz file. Dumps pack 10 to 100 times smaller, and a run of zeros 1,000 times."""
DEPTH = 100
ALIASED_VALUES = 1_000_000
"""Values that the aliases of one YAML file may stand for."""
ALIASED_CHARACTERS = 64 * 2**20
OBJECTS = 1_000_000
FILES = 100_000
