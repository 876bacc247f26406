"""The state and the log as kubectl shows a cluster, and the chain of causes behind an event."""

from k8sim_events.views.cluster import Cluster
from k8sim_events.views.explanation import Explanation
from k8sim_events.views.listing import Listing
from k8sim_events.views.manifests import as_json, manifest_of
from k8sim_events.views.questions import why

__all__ = ["Cluster", "Explanation", "Listing", "as_json", "manifest_of", "why"]
