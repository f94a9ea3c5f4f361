"""Joins a Courtyard world by the JSON protocol, adopts a puppy, and charges its clicker.

    pip install websockets
    COURTYARD_PASSWORD=secret python3 trainer.py ws://127.0.0.1:7878 ann
"""

import asyncio
import hashlib
import json
import os
import ssl
import sys
from typing import Any

from websockets import exceptions
from websockets import connect  # type: ignore[attr-defined]  # It is exported lazily.

TICKS_PER_SECOND = 20


class Trainer:
    def __init__(self, socket: Any) -> None:
        self.socket = socket
        self.tick = 0
        self.dog: int | None = None

    async def send(self, *messages: Any) -> None:
        await self.socket.send(json.dumps([{"message": message} for message in messages]))

    async def receive(self) -> dict[str, Any]:
        """Reads one frame, and returns the last message of each kind in it."""
        frame: dict[str, Any] = {}
        for envelope in json.loads(await self.socket.recv()):
            frame.update(envelope["message"])
        for ending in ("Closing", "Interrupted", "SignedOut"):
            if ending in frame:
                raise ConnectionError(frame[ending]["reason"])
        if "You" in frame:
            self.dog = frame["You"]["dog"]
        if "Tick" in frame:
            self.tick = frame["Tick"]["tick"]
        return frame

    async def wait(self, seconds: float) -> None:
        until = self.tick + round(seconds * TICKS_PER_SECOND)
        await self.send({"Wait": {"until": until}})  # Only a lockstep world needs this.
        while self.tick < until:
            await self.receive()

    async def ask(self, question: str) -> Any:
        await self.send({"Ask": {"ticket": 1, "question": question}})
        while "Reply" not in (frame := await self.receive()):
            pass
        return frame["Reply"]["reply"]


def without_authorities() -> ssl.SSLContext:
    """For a world that signs its own certificate. Its fingerprint must be checked before anything is sent."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def fingerprint(socket: Any) -> str:
    certificate = socket.transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
    return hashlib.sha256(certificate).hexdigest()[:32]


async def train(address: str, name: str, password: str) -> None:
    url, _, code = address.partition("#")
    url, _, pin = url.partition("?pin=")
    options: dict[str, Any] = {"ssl": without_authorities()} if pin else {}
    async with connect(url, max_size=8 << 20, **options) as socket:
        if pin and fingerprint(socket) != pin:
            raise ConnectionError("this is not the world that the address is for")
        trainer = Trainer(socket)
        invitation = [{"Invited": {"code": code}}] if code else []
        await trainer.send({"Hello": {"version": 1}}, *invitation, {"SignIn": {"name": name, "password": password}})
        await trainer.receive()
        if trainer.dog is None:
            await trainer.send({"Intent": {"Adopt": {"name": "Rex"}}})
        for _ in range(4):
            await trainer.wait(3)
            await trainer.send({"Intent": {"Click": {"seen": trainer.tick}}})
            await trainer.wait(0.5)
            await trainer.send({"Intent": {"Treat": {"seen": trainer.tick}}})
        await trainer.wait(1)
        mind = (await trainer.ask("Mind"))["Mind"]
        print(f"The clicker's charge is {mind['clicker_charge']:.2f}.")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "COURTYARD_PASSWORD" not in os.environ:
        sys.exit(__doc__)
    try:
        asyncio.run(train(sys.argv[1], sys.argv[2], os.environ["COURTYARD_PASSWORD"]))
    except (OSError, exceptions.WebSocketException) as error:
        sys.exit(f"trainer.py: {error}")
