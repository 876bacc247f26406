"""Many seeded trials of a scenario and its variants, with intervals. See docs/studies.md."""
