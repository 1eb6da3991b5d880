"""What is known of the server and the agent, from their replies. It makes and teaches our own."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from forechord.ports.dicy2.scenario import Vocabulary

SERVER = "/server"
_SILENCE = 3.5  # seconds; the server sends a heartbeat every one
_RETRY = 2.0


class Session:
    def __init__(
        self,
        address: str,
        vocabulary: Vocabulary,
        memory: Sequence[int],
        send: Callable[..., None],
        report: Callable[[str], None],
    ) -> None:
        self.address = self._wanted = address
        self._vocabulary, self._memory, self._send, self._report = vocabulary, memory, send, report
        self.state = "waiting for the server"
        self.generation = 0  # goes up whenever the agent is a new one
        self._ours = False
        self._learned = 0
        self._heard = self._asked = -1.0

    @property
    def ready(self) -> bool:
        return self.state == "ready"

    def poll(self, now: float) -> None:
        if self._heard < 0:
            self._heard = now
        if now - self._heard > _SILENCE and self.state != "no reply":
            self.state = "no reply"
            self._report("the Dicy2 server is not replying; start it, and check its ports")
        if self.state == "learning" and now - self._asked > _RETRY:
            self._teach(now)
        elif self.state != "creating" or now - self._asked > _RETRY:
            self._send(SERVER, "query_agents")

    def reply(self, address: str, words: list[Any], now: float) -> None:
        self._heard, kind = now, words[0] if words else ""
        if kind in ("error", "critical") and address in (SERVER, self.address):
            self._report(f"Dicy2: {' '.join(map(str, words[1:]))[:200]}")
        elif address == SERVER and kind in ("initialized", "terminated"):
            self.state, self._ours = "waiting for the server", False
            self._send(SERVER, "query_agents")
        elif address == SERVER and kind == "query_agents":
            self._agents(words[1:], now)
        elif address == self.address and kind == "initialized":
            self.generation += 1
            # Unless we have just asked for it, someone else has put theirs in its place.
            self._ours, self._learned = self.state == "creating", 0
            self.state = "ready" if not self._memory else "learning" if self._ours else "replaced"
            self._teach(now)
        elif (
            address == self.address
            and kind == "new_event_learned"
            and words[1:] == [f"e{self._learned}"]
        ):
            self._learned += 1
            self._teach(now)

    def _agents(self, agents: list[Any], now: float) -> None:
        if not self._memory:
            missing = self.address not in agents
            if missing and self.state != "no such agent":
                self._report(
                    f"the Dicy2 server has no agent {self.address}; create it, or fix --agent"
                )
            self.state = "no such agent" if missing else "ready"
        elif self._ours and self.address in agents:
            self.state = "ready" if self._learned == len(self._memory) else "learning"
        elif self.state != "creating" or now - self._asked > _RETRY:
            names = (self._wanted + f"-{number}" * (number > 1) for number in count(1))
            self.address, self._ours = next(name for name in names if name not in agents), False
            if self.address != self._wanted:
                self._report(f"the agent {self._wanted} is not ours; making {self.address} instead")
            self.state, self._asked = "creating", now
            self._send(SERVER, "create_agent", self.address, self._vocabulary.label_type)

    def _teach(self, now: float) -> None:
        """One event at a time, and all before any query, or the server loses or spoils them."""
        if self.state == "learning" and self._learned == len(self._memory):
            self.state = "ready"
        elif self.state == "learning":
            label, self._asked = self._vocabulary.names[self._memory[self._learned]], now
            self._send(
                self.address, "learn_event", self._vocabulary.label_type, label, f"e{self._learned}"
            )

    def close(self) -> None:
        if self._ours and self.state != "no reply":
            self._send(SERVER, "delete_agent", self.address)
