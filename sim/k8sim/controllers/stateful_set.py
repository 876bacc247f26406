from k8sim.api import Api
from k8sim.engine import Simulation


class StatefulSetController:
    def __init__(self, sim: Simulation, api: Api) -> None: ...
