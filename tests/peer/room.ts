// Walkers in one room, tuned to send few bytes: whole centimetres, at every fourth step.
// It prints its address, as courtyard-server does.

import type { AddressInfo } from "node:net";

import { type Client, Room, Server } from "@colyseus/core";
import { $refId, Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const TICK_MS = 50;
const STRIDE_METRES = 0.1;
const STEPS_TO_AN_UPDATE = 4;
// The whole state of a large room must fit.
Encoder.BUFFER_SIZE = 256 * 1024;

const Walker = schema({ x: t.int16(), z: t.int16(), heading: t.int8() }, "Walker");
const Garden = schema({ walkers: t.map(Walker) }, "Garden");

interface Walk {
  x: number;
  z: number;
  steps: number;
}

class Walkers extends Room {
  override state = new Garden();
  // Where each walker really is, in metres.
  private readonly walks = new Map<string, Walk>();

  override onCreate(): void {
    this.patchRate = TICK_MS;
    this.onMessage("step", (client: Client, [x, z]: [number, number]) => {
      const walk = this.walks.get(client.sessionId);
      const walker = this.state.walkers.get(client.sessionId);
      if (walk === undefined || walker === undefined) {
        return;
      }
      const stride = STRIDE_METRES / Math.max(1, Math.hypot(x, z));
      walk.x += stride * x;
      walk.z += stride * z;
      walk.steps += 1;
      if (walk.steps % STEPS_TO_AN_UPDATE === 0) {
        walker.x = Math.round(100 * walk.x);
        walker.z = Math.round(100 * walk.z);
        walker.heading = Math.round((127 * Math.atan2(x, z)) / Math.PI);
      }
    });
  }

  override onJoin(client: Client): void {
    const walker = new Walker({ x: 0, z: 0, heading: 0 });
    this.state.walkers.set(client.sessionId, walker);
    this.walks.set(client.sessionId, { x: 0, z: 0, steps: 0 });
    // Patches name a walker by this number.
    client.send(`you are ${String(walker[$refId])}`);
  }

  override onLeave(client: Client): void {
    this.state.walkers.delete(client.sessionId);
    this.walks.delete(client.sessionId);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("walkers", Walkers);
await server.listen(0, "127.0.0.1");
console.log(`ws://127.0.0.1:${String((transport.server?.address() as AddressInfo).port)}`);
