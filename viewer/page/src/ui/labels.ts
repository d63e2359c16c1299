// Texts that stand over places in the world. They are the page's own elements, so they cost no draw calls.
import { type Camera, Vector3 } from 'three';
import { element, make, setText, windowSize } from './dom';

export type LabelKind = 'name' | 'own' | 'npc' | 'speech' | 'marker' | 'effect';

/** Only this many labels are shown, nearest first. */
const MAX_COUNT = 40;
const FAR_METRES = 32;
const FADE_METRES = 8;

export interface LabelStyle {
  color?: string;
  /** The share of a health bar that is full. */
  health?: number;
  /** How many lines higher it stands. */
  rise?: number;
}

interface Label {
  kind: LabelKind;
  text: string;
  /** From −1 to 1 across the view. */
  x: number;
  y: number;
  distance: number;
  opacity: number;
  style: LabelStyle;
}

const projected = new Vector3();

export class Labels {
  private readonly layer = element('labels');
  private readonly pool: HTMLElement[] = [];
  private wanted: Label[] = [];

  constructor(private readonly camera: Camera, private readonly size = windowSize) {}

  add(kind: LabelKind, text: string, at: Vector3, opacity = 1, style: LabelStyle = {}): void {
    const distance = at.distanceTo(this.camera.position);
    if (distance > FAR_METRES) return;
    const { x, y, z } = projected.copy(at).project(this.camera);
    if (Math.abs(z) > 1 || Math.abs(x) > 1.1 || Math.abs(y) > 1.1) return;
    this.wanted.push({ kind, text, x, y, distance, style, opacity: opacity * Math.min((FAR_METRES - distance) / FADE_METRES, 1) });
  }

  /** Shows those that have been added since the last call. */
  flush(): void {
    // The nearest come last, and so lie on top.
    const shown = this.wanted.sort((a, b) => b.distance - a.distance).slice(-MAX_COUNT);
    const [width, height] = this.size();
    this.wanted = [];
    shown.forEach(({ kind, text, x, y, opacity, style: { color = '', health, rise = 0 } }, index) => {
      const label = (this.pool[index] ??= this.layer.appendChild(make('div', '')));
      const [left, top] = [Math.round(((1 + x) * width) / 2), Math.round(((1 - y) * height) / 2)];
      setText(label, text);
      label.className = health === undefined ? kind : `${kind} with-health`;
      label.style.color = color;
      label.style.setProperty('--health', `${100 * (health ?? 1)}%`);
      label.style.transform = `translate(${left}px, ${top}px) translate(-50%, ${-100 - 115 * rise}%)`;
      label.style.opacity = opacity.toFixed(2);
    });
    this.pool.splice(shown.length).forEach((label) => label.remove());
  }
}
