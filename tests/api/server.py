"""An API server with no controllers, scheduler or kubelets, which takes plain manifests."""

from k8sim.api import Api
from k8sim.engine import Simulation
from k8sim.manifests import decode_manifest
from k8sim_events.facts.run import RUN, ClockStarted
from k8sim_events.views import as_json
from tests.conformance.api_answers.cases import merged


class Server:
    def __init__(self, **options):
        self.log = []
        self.sim = Simulation(self.log.append, **options)
        self.state = self.sim.state
        self.api = Api(self.sim)
        self.api.create_built_ins(self.sim.emit(RUN, ClockStarted(), None))

    def create(self, manifest):
        return self.api.create(decode_manifest(manifest, "test"), 1)

    def patch(self, record, patch):
        """The events that the change comes to."""
        before = len(self.log)
        self.api.update(decode_manifest(merged(as_json(self.state, record), patch), "test"), 1)
        return self.log[before:]
