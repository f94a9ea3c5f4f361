// Walkers in one room, as a Colyseus game would usually be written. It prints its address, as courtyard-server does.

import type { AddressInfo } from "node:net";

import { type Client, Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const TICK_MS = 50;
const STRIDE_METRES = 0.1;
// The whole state of a large room must fit.
Encoder.BUFFER_SIZE = 256 * 1024;

const Walker = schema({ x: t.float32(), z: t.float32(), heading: t.float32() }, "Walker");
const Garden = schema({ walkers: t.map(Walker) }, "Garden");

class Walkers extends Room {
  override state = new Garden();

  override onCreate(): void {
    this.patchRate = TICK_MS;
    this.onMessage("step", (client: Client, [x, z]: [number, number]) => {
      const walker = this.state.walkers.get(client.sessionId);
      if (walker !== undefined) {
        const stride = STRIDE_METRES / Math.max(1, Math.hypot(x, z));
        walker.x += stride * x;
        walker.z += stride * z;
        walker.heading = Math.atan2(x, z);
      }
    });
  }

  override onJoin(client: Client): void {
    this.state.walkers.set(client.sessionId, new Walker({ x: 0, z: 0, heading: 0 }));
  }

  override onLeave(client: Client): void {
    this.state.walkers.delete(client.sessionId);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("walkers", Walkers);
await server.listen(0, "127.0.0.1");
console.log(`ws://127.0.0.1:${String((transport.server?.address() as AddressInfo).port)}`);
