"""The cluster at one moment: what the events up to then add up to."""

from k8sim_events.state.cluster import Record, State
from k8sim_events.state.family import Family
from k8sim_events.state.machine import Machine
from k8sim_events.state.pod import ContainerRecord, LivePod

__all__ = ["ContainerRecord", "Family", "LivePod", "Machine", "Record", "State"]
