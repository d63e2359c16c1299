// A room in which everyone sees everyone. It prints its address, and ends when its input closes.
import { Room, Server } from '@colyseus/core';
import { Encoder, schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';

const PATCH_MS = 50;
const WHIP = 1;
const SWING = 1;

// The default is too small for the first state of a full room.
Encoder.BUFFER_SIZE = 64 * 1024;

// The smallest types that serve: whole centimetres within 327 m of the origin, and numbers in place of names.
const Player = schema({
  nickname: t.string(),
  x: t.int16(),
  y: t.int16(),
  z: t.int16(),
  heading: t.uint8(),
  holding: t.uint8(),
  animation: t.uint8(),
  animationStartMs: t.uint32(),
});
const Crowd = schema({ players: t.map(Player) });

class CrowdRoom extends Room {
  onCreate() {
    this.state = new Crowd();
    this.patchRate = PATCH_MS;
    this.onMessage(0, (client, [x, y, z, heading]) => {
      const player = client.userData;
      player.x = x;
      player.y = y;
      player.z = z;
      player.heading = heading;
    });
  }

  /**
   * @param {import('@colyseus/core').Client} client
   * @param {{ nickname: string }} options
   */
  onJoin(client, { nickname }) {
    const animationStartMs = Math.round(this.clock.elapsedTime);
    const fields = { nickname, x: 0, y: 0, z: 0, heading: 0, holding: WHIP, animation: SWING, animationStartMs };
    const player = Object.assign(new Player(), fields);
    client.userData = player;
    this.state.players.set(client.sessionId, player);
  }

  /** @param {import('@colyseus/core').Client} client */
  onLeave(client) {
    this.state.players.delete(client.sessionId);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define('crowd', CrowdRoom);
await server.listen(0, '127.0.0.1');
console.log(`127.0.0.1:${transport.server.address().port}`);
process.stdin.on('end', () => process.exit()).resume();
