// Plays on the server that the page came from, with a client that runs in the page.
import { Client, type Credentials, type Ending, type ServerInfo } from 'whipcord-client';
import { Game } from './game';
import type { View } from './scene/view';
import { ScriptWorker } from './scripts/host';
import { element, setData } from './ui/dom';
import { JoinForm, NOT_ENCRYPTED } from './ui/join';
import type { Screen } from './ui/screen';

const OUT_OF_DATE = 'The server has been updated since this page was loaded.';
const NO_SIMD = 'It has no WebAssembly with SIMD.';

/** The address has the build's id, so that a cache can't mix the files of two builds. */
const locate = (file: string): string => `${file}?v=${BUILD}`;

export async function playOnServer(root: URL, first: ServerInfo, view: View, screen: Screen): Promise<void> {
  const query = new URLSearchParams(location.search);
  const form = new JoinForm(root);
  let info = first;
  let ending: Ending | undefined;
  let isRunning = true;

  function stop(title: string, reason: string): void {
    isRunning = false;
    screen.offerReload('disconnected', title, reason);
  }
  function checkServer(latest: ServerInfo): string | undefined {
    info = latest;
    if (latest.build === BUILD) return undefined;
    stop('This page is out of date', OUT_OF_DATE);
    return OUT_OF_DATE;
  }
  function onEnd(latest: Ending): void {
    ending = latest;
    if (latest.code === 'Crashed') stop('Disconnected', latest.text);
    if (latest.code === 'Password') form.forgetPassword();
  }
  const ask = (problem?: string): Promise<Credentials> => screen.whileAsking(info.name ?? root.host, form.ask(info, problem));

  if (checkServer(first)) return;
  const transport = (['webtransport', 'websocket'] as const).find((name) => name === query.get('transport'));
  const scripts = (onMessage: (bytes: Uint8Array) => void): ScriptWorker => new ScriptWorker(locate, onMessage);
  // The client loads while the player types.
  const loading = Client.load({ url: root, wasm: locate('client.wasm'), transport, scripts, checkServer, onEnd });
  const answer = form.skip(query.get('name'), info) ?? ask();
  const client = await loading.catch((error: unknown) => {
    if (typeof WebAssembly !== 'undefined' && !(error instanceof WebAssembly.CompileError)) throw error;
    screen.end('unsupported', "This browser can't play", NO_SIMD, 'Update it, or open this address in another.');
  });
  if (!client) return;

  const join = (credentials: Credentials): void => client.join({ ...credentials, token: query.get('token') ?? undefined });
  join(await answer);
  const game = new Game(view, screen, (message) => client.send(message), (resource, path) => client.readFile(resource, path));
  if (!isSecureContext) game.inspector.log.add({ origin: 'client', level: 'Info', text: NOT_ENCRYPTED });
  screen.onRejoin = () => (ending?.code === 'Password' ? void ask(ending.text).then(join) : client.send({ type: 'rejoin' }));
  element('rename').onclick = () => void ask().then(join);

  // A hidden page gets no animation frames. The client stays connected, and the next frame is of the present.
  requestAnimationFrame(function draw() {
    if (!isRunning) return;
    requestAnimationFrame(draw);
    const frame = client.frame();
    if (client.transport) setData('transport', client.transport);
    element('rename').hidden = !frame.panel.canRejoin;
    game.receive(frame);
    game.draw(frame);
  });
}
