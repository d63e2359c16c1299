// The keys that are down, from every device. The client hears of each once as it goes down, and once as it goes up.
import type { Send } from '../source';

const CAPTIONS: Record<string, string> = { mouse1: 'Click', mouse2: 'Right click', mouse3: 'Middle click' };

/** What a hint calls a key. */
export const captionOf = (key: string): string => (Object.hasOwn(CAPTIONS, key) && CAPTIONS[key]) || key.replace('_', ' ').toUpperCase();

export class Keys {
  /** The key that each physical key, button or finger holds. */
  private readonly held = new Map<string, string>();

  constructor(private readonly send: Send) {
    // When the page loses the focus it hears of no release.
    for (const event of ['blur', 'focusin']) addEventListener(event, () => this.releaseAll());
    document.addEventListener('visibilitychange', () => this.releaseAll());
  }

  /** Makes a source hold a key or, without one, let go of it. */
  set(source: string, key?: string): void {
    const before = this.held.get(source);
    if (before === key) return;
    this.held.delete(source);
    const isHeld = (name: string): boolean => [...this.held.values()].includes(name);
    if (before !== undefined && !isHeld(before)) this.send({ type: 'key', key: before, isDown: false });
    if (key === undefined) return;
    if (!isHeld(key)) this.send({ type: 'key', key, isDown: true });
    this.held.set(source, key);
  }

  releaseAll(): void {
    [...this.held.keys()].forEach((source) => this.set(source));
  }
}
