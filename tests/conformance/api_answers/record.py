"""Put each request of cases.py to the real API server, and write what it answered.

Run as `python -m tests.conformance.api_answers.record`.
"""

import json
import time
from pathlib import Path

from k8sim_events.objects.kinds import KINDS
from tests.conformance.api_answers.cases import CASES, merged
from tests.conformance.reference.controlplane import ControlPlane

RECORDING = Path(__file__).with_name("answers.jsonl")


class Server(ControlPlane):
    def ask(self, method, obj, named=True):
        """The stored object, or the Status of a refusal."""
        kind, meta = KINDS[obj["kind"]], obj["metadata"]
        path = f"/{'apis' if '/' in kind.versions[0] else 'api'}/{kind.versions[0]}"
        path += f"/namespaces/{meta.get('namespace', 'default')}" if kind.namespaced else ""
        path += f"/{kind.plural}/{meta['name']}" if named else f"/{kind.plural}"
        body = obj if method in ("POST", "PUT") else None
        answer = json.load(self._send(self._connect(), method, path, body))
        answer.get("metadata", {}).pop("managedFields", None)
        return answer

    def give(self, obj):
        stored = self.ask("POST", obj, named=False)
        assert stored["kind"] != "Status", stored["message"]
        while obj["kind"] == "ResourceQuota" and "used" not in self.ask("GET", obj)["status"]:
            time.sleep(0.1)
        return stored

    def answer(self, case):
        given = [self.give(obj) for obj in case["given"]]
        time.sleep(0.3 if given else 0)  # admission reads through caches
        if "create" in case:
            answer = self.ask("POST", case["create"], named=False)
        else:
            answer = {"reason": "Conflict"}
            while answer.get("reason") == "Conflict":  # with a controller's update of the status
                answer = self.ask("PUT", merged(self.ask("GET", given[-1]), case["patch"]))
        for obj in [*given, answer]:
            if obj["kind"] not in ("Namespace", "Status"):
                self.ask("DELETE", obj)
        if answer["kind"] == "Status":
            return {"reason": answer["reason"], "message": answer["message"]}
        return {"stored": answer}


def main():
    with Server() as server:
        server.start_controller_manager()
        lines = [json.dumps(case | server.answer(case)) + "\n" for case in CASES]
    RECORDING.write_text("".join(lines))


if __name__ == "__main__":
    main()
