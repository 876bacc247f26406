"""Fills in what a dump's objects refer to and the dump lacks, so that it starts as it was."""

from k8sim.manifests.gaps.inventory import INFERRED, Inventory
from k8sim.manifests.gaps.owners import rebuild_owners
from k8sim.manifests.gaps.revisions import rebuild_revisions
from k8sim.manifests.gaps.surroundings import (
    assume_namespaces,
    assume_nodes,
    rebuild_classes,
)
from k8sim.manifests.gaps.templates import LONG_AGO


def fill_gaps(inventory: Inventory) -> None:
    assume_nodes(inventory)
    rebuild_classes(inventory)
    rebuild_owners(inventory)
    rebuild_revisions(inventory)
    assume_namespaces(inventory)


__all__ = ["INFERRED", "LONG_AGO", "Inventory", "fill_gaps"]
