// A round, from the lobby to the result, and what the screen shows of it.
import { HERDS, type Herd, clock, offer, record } from './best.ts';
import { loose, pennedCount, putAway, turnOut } from './herd.ts';
import { letGo } from './lasso.ts';
import { GATEWAY, pen, startingPlace, swingGate } from './scenery.ts';
import type { Phase } from './shared.ts';

const { Config, Events } = kcds.core;
const { Hud } = kcds.ui;
const { Audio, Vfx, World } = kcds.world;

const ROUND_SECONDS = Number(Config.get('roundSeconds'));
if (!(ROUND_SECONDS >= 10 && ROUND_SECONDS <= 3600)) throw new RangeError('the setting roundSeconds must be from 10 to 3600');
const MAX_CATTLE = 60;
const [READY_MS, RESULT_MS, ADVICE_MS] = [3000, 6000, 15_000];

export let phase: Phase = 'lobby';
let herd = HERDS[0];
let startedAt = 0;
/** The timers of the present phase. */
let timers: ReturnType<typeof setTimeout>[] = [];
/** Everyone who is here, with the number of cattle that they have penned in this round. */
const scores = new Map<Whipcord.Player, number>();

const after = (ms: number, action: () => void): number => timers.push(setTimeout(action, ms));

function enter(next: Phase): void {
  phase = next;
  World.state.set('phase', phase);
  for (const timer of timers) clearTimeout(timer);
  timers = [];
  for (const player of scores.keys()) player.frozen = phase === 'ready';
}

function lineUp(): void {
  [...scores.keys()].forEach((player, index) => player.spawn(startingPlace(index), { z: 0 }));
}

function showScores(): void {
  if (phase === 'lobby') return;
  const [value, max] = [pennedCount(), pennedCount() + loose.size];
  const rows = [...scores].sort(([, a], [, b]) => b - a).slice(0, 8).map(([player, score]) => [player.nickname, score]);
  Hud.set(null, 'penned', { anchor: 'top', bar: { value, max, label: 'In the pen', color: '#f0c030' } });
  Hud.set(null, 'scores', { anchor: 'topRight', table: { columns: ['Herder', 'Cattle'], rows } });
}

export async function offerRounds(player: Whipcord.Player): Promise<void> {
  const items = [...(await Promise.all(HERDS.map(offer))), 'Look around'];
  // A round may have started while the best times were being read.
  if (phase === 'lobby') Hud.set(player, 'menu', { anchor: 'center', menu: { title: 'Pen all the cattle!', items } });
}

function openLobby(): void {
  enter('lobby');
  for (const id of ['clock', 'penned', 'scores', 'advice']) Hud.set(null, id, null);
  swingGate(false);
  turnOut(HERDS[0].first);
  lineUp();
  for (const player of scores.keys()) void offerRounds(player);
}

export function start(chosen: Herd): void {
  if (phase !== 'lobby') return;
  enter('ready');
  herd = chosen;
  for (const player of scores.keys()) {
    scores.set(player, 0);
    Hud.set(player, 'menu', null);
  }
  turnOut(Math.min(herd.first + herd.more * (scores.size - 1), MAX_CATTLE));
  lineUp();
  swingGate(true);
  showScores();
  Hud.set(null, 'advice', { anchor: 'top', text: ['Whip behind the cows to drive them in.', 'Lasso the black bulls and lead them.'] });
  for (const count of [3, 2, 1]) after(READY_MS - 1000 * count, () => announce(String(count), 0.75));
  after(READY_MS, startClock);
}

function announce(text: string, pitch: number, ms = 900): void {
  Hud.showBanner(text, ms);
  Audio.play('chime', { pitch, volume: 0.6 });
}

function startClock(): void {
  enter('herding');
  startedAt = performance.now();
  announce('Go!', 1.5);
  Hud.set(null, 'clock', { anchor: 'topLeft', countdown: { seconds: ROUND_SECONDS, label: 'Time left' } });
  after(ADVICE_MS, () => Hud.set(null, 'advice', null));
  after(1000 * ROUND_SECONDS, () => finish(`Time is up, with ${loose.size} still out`));
}

export function finish(result: string): void {
  enter('over');
  for (const player of scores.keys()) letGo(player);
  for (const id of ['clock', 'advice']) Hud.set(null, id, null);
  announce(result, 1, RESULT_MS - 500);
  // The last beast is still in the gateway.
  after(RESULT_MS / 2, () => swingGate(false));
  after(RESULT_MS, openLobby);
}

async function win(): Promise<void> {
  const seconds = (performance.now() - startedAt) / 1000;
  const herders = [...scores.keys()].map(({ nickname }) => nickname).join(', ');
  finish(`All penned in ${clock(seconds)}!`);
  for (const player of scores.keys()) Vfx.burstFrom('confetti', player, { offset: { x: 0, y: 0, z: 2 } });
  [1.25, 1.5, 2].forEach((pitch, note) => after(160 * (note + 1), () => Audio.play('chime', { pitch, volume: 0.6 })));
  const isRecord = await record(herd, { herders, cattle: pennedCount(), seconds });
  if (isRecord && phase === 'over') Hud.set(null, 'advice', { anchor: 'top', text: 'That is a new best time!' });
}

Events.on('areaEnter', (area, entity) => {
  const beast = area === pen && phase === 'herding' && entity instanceof kcds.characters.Npc && loose.get(entity);
  if (!beast) return;
  const { herder, isRoped } = beast;
  putAway(beast);
  if (herder && isRoped) letGo(herder);
  if (herder && scores.has(herder)) scores.set(herder, (scores.get(herder) ?? 0) + 1);
  Audio.playAt('chime', GATEWAY, { pitch: 1 + pennedCount() / (pennedCount() + loose.size), range: 80 });
  Vfx.burstFrom('sparks', beast.npc, { offset: { x: 0, y: 0, z: 1.5 } });
  showScores();
  if (loose.size === 0) void win();
});

/** Someone who comes during a round joins it. */
export function arrive(player: Whipcord.Player): void {
  player.spawn(startingPlace(scores.size), { z: 0 });
  player.frozen = phase === 'ready';
  scores.set(player, 0);
  showScores();
  void offerRounds(player);
}

export function leave(player: Whipcord.Player): void {
  scores.delete(player);
  if (scores.size === 0 && phase !== 'lobby') openLobby();
  showScores();
}

openLobby();
