"""A mail service. Like most, it has no idempotency keys: what is sent twice arrives twice."""

from ..core.running import Step, note_effect, sandboxed


class Mailer:
    def __init__(self) -> None:
        self._sent: list[str] = []

    @property
    def sent(self) -> list[str]:
        return sandboxed(self._sent, list.copy)

    def send(self, message: str) -> None:
        with Step("mailer", "send the mail"):
            self.sent.append(message)
            note_effect("the mail", str(message))
