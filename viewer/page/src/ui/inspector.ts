// The inspector: each player's animations, the cost of drawing and of the network, and the scripts' log.
import type { Figure, Panel, Track, Triple, World } from 'whipcord-client';
import type { OverlayChoice } from '../scene/overlays';
import { bytes, element, make, setText } from './dom';
import { Log } from './log';

const REFRESH_MS = 100;
const MAX_PLAYERS = 16;

function row(className: string, left: Node | string, right: string): HTMLElement {
  return make('div', className, make('span', '', left), make('span', '', right));
}

function trackRow({ kind, name, time, weight }: Track): HTMLElement {
  return row('track', `${kind} ${name}`, `${weight === null ? '' : `${Math.round(weight)} % · `}${time.toFixed(2)} s`);
}

function describe(figure: Figure, origin: Triple): HTMLElement {
  const place = (point: ArrayLike<number>): string => origin.map((start, axis) => (start + (point[axis] ?? 0)).toFixed(2)).join(', ');
  const name = make('span', '', make('b', '', figure.name), make('small', '', ` #${figure.id}, ${figure.speed.toFixed(1)} m/s`));
  const item = make('li', '', row('place', name, place(figure.position)), ...figure.tracks.map(trackRow));
  const { held, cord } = figure;
  if (held) item.append(row('held', `${held.kind.toLowerCase()} (${held.source})`, `tip ${place(cord.subarray(-3))}`));
  return item;
}

export class Inspector {
  readonly log = new Log();
  private readonly panel = element('inspector');
  private refreshed = 0;
  private counted = { since: 0, frames: 0 };

  constructor() {
    element('inspect').onclick = () => this.toggle();
    // After a click, the keys belong to the game again.
    addEventListener('click', ({ target, detail }) => {
      if (detail > 0 && target instanceof Element && target.closest('button, label, summary')) {
        setTimeout(() => document.querySelector<HTMLElement>('button:focus, summary:focus, [type=checkbox]:focus')?.blur());
      }
    });
  }

  get overlays(): OverlayChoice {
    const isOn = (name: string): boolean => element(`show-${name}`, HTMLInputElement).checked;
    return { skeletons: isOn('skeletons'), capsules: isOn('capsules'), trails: isOn('trails') };
  }

  toggle(): void {
    this.panel.hidden = !this.panel.hidden;
    element('inspect').ariaExpanded = String(!this.panel.hidden);
    this.log.setOpen(!this.panel.hidden);
  }

  /** Call it for every frame that is drawn. */
  show(world: World, { link: network }: Panel, cost: { calls: number; triangles: number }): void {
    const now = performance.now();
    this.counted.frames++;
    if (now - this.counted.since > 1000) {
      setText(element('frame-rate'), ((this.counted.frames * 1000) / (now - this.counted.since)).toFixed(0));
      this.counted = { since: now, frames: 0 };
    }
    if (this.panel.hidden || now - this.refreshed < REFRESH_MS) return;
    this.refreshed = now;
    if (network) {
      setText(element('ping'), `${network.pingMs.toFixed(0)} ms`);
      setText(element('received'), `${bytes(network.receivedASecond)}/s`);
      setText(element('sent'), `${bytes(network.sentASecond)}/s`);
    }
    setText(element('draw-calls'), String(cost.calls));
    setText(element('triangles'), String(cost.triangles));

    const [x, y] = world.figures.find(({ id }) => id === world.own)?.position ?? [0, 0];
    const distance = ({ position }: Figure): number => Math.hypot(position[0] - x, position[1] - y);
    const nearest = [...world.figures].sort((a, b) => distance(a) - distance(b)).slice(0, MAX_PLAYERS);
    // Rows are sorted by id, so that they don't swap as people walk.
    nearest.sort((a, b) => Number(b.id === world.own) - Number(a.id === world.own) || a.id - b.id);
    const rest = world.figures.length - nearest.length;
    const more = rest > 0 ? [make('li', '', make('small', '', `and ${rest} further away`))] : [];
    element('players').replaceChildren(...nearest.map((figure) => describe(figure, world.origin)), ...more);
  }
}
