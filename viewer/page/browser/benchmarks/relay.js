// A slower network between a browser and a server on this machine, for TCP and UDP alike.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const BYTES_A_MS = 20e6 / 8 / 1000;
/** The page looks for WebTransport at its own host and the server's port, so the relay has that port on another address. */
const [HOST, SERVER] = ['127.0.0.2', '127.0.0.1'];

/** One direction, which all connections share. It gives a function that delivers a packet in its turn. */
function direction(oneWayMs) {
  let [freeAt, last] = [0, Promise.resolve()];
  return (size, deliver) => {
    freeAt = Math.max(freeAt, performance.now()) + size / BYTES_A_MS;
    const due = new Promise((resolve) => setTimeout(resolve, freeAt + oneWayMs - performance.now()));
    last = Promise.all([last, due]).then(deliver);
  };
}

/** Gives the address at which the server at `link` is 20 Mbit/s and this delay away. */
export async function relay(link, oneWayMs = 20) {
  const [port, up, down] = [Number(new URL(link).port), direction(oneWayMs), direction(oneWayMs)];
  const tcp = createServer({ noDelay: true }, (browser) => {
    const server = connect({ port, host: SERVER, noDelay: true });
    const carry = (from, to, way) => from
      .on('data', (bytes) => way(bytes.length, () => to.write(bytes)))
      .on('close', () => way(0, () => to.end()))
      .on('error', () => {});
    carry(server, browser, down);
    // TCP's handshake takes a round trip.
    setTimeout(() => carry(browser, server, up), 2 * oneWayMs);
  }).listen(port, HOST);

  const [udp, peers] = [createSocket('udp4').bind(port, HOST), new Map()];
  udp.on('message', (packet, { port: from, address }) => {
    if (!peers.has(from)) peers.set(from, createSocket('udp4').bind(0, SERVER).on('message', (answer) => down(answer.length, () => udp.send(answer, from, address))));
    up(packet.length, () => peers.get(from).send(packet, port, SERVER));
  });
  await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
  return `http://${HOST}:${port}/`;
}
