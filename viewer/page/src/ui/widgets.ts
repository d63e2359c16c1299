// The scripts' widgets and banners.
import type { Content, Presentation, Widget } from 'whipcord-client';
import type { Items } from '../items';
import { cssColor, element, make, setText } from './dom';
import type { Menus } from './menus';

/** A countdown is marked as urgent below this many seconds. */
const URGENT_SECONDS = 10;

/** As `m:ss`, or `h:mm:ss`. */
function clock(seconds: number): string {
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  return parts.map((part, index) => String(part).padStart(index ? 2 : 1, '0')).join(':');
}

const rounded = (number: number): string => String(Math.round(number * 100) / 100);

export class Widgets {
  private readonly shown = new Map<number, { widget: Widget; element: HTMLElement }>();
  private banner?: { owner: number; until: number };

  constructor(private readonly menus: Menus) {}

  update(items: Items, { cues, time }: Presentation): void {
    const widgets = items.all('widget').sort((a, b) => a.id - b.id);
    for (const [id, { element }] of this.shown) {
      if (widgets.some((widget) => widget.id === id)) continue;
      element.remove();
      this.shown.delete(id);
    }
    let newestMenu;
    for (const { id, value: widget } of widgets) {
      const [before, { content }] = [this.shown.get(id), widget];
      const box = before?.element ?? make('div', '');
      if (before?.widget !== widget) {
        box.className = `widget card ${Object.keys(content).join()}`;
        box.dataset.id = widget.name;
        if ('menu' in content) this.menus.fill(box, id, content.menu);
        else box.replaceChildren(...this.build(content));
        if (before?.widget.anchor !== widget.anchor) this.insert(box, id, element(`at-${widget.anchor}`));
        this.shown.set(id, { widget, element: box });
      }
      if ('menu' in content) newestMenu = { id, element: box };
      if ('countdown' in content && box.lastElementChild instanceof HTMLElement) {
        const left = Math.max(Math.ceil(content.countdown.ends - time), 0);
        setText(box.lastElementChild, clock(left));
        box.classList.toggle('urgent', left <= URGENT_SECONDS);
      }
    }
    this.menus.setNewest(newestMenu);

    const now = performance.now() / 1000;
    for (const { cue: { owner, kind } } of cues) {
      if (kind === 'cancel' && owner === this.banner?.owner) this.banner = undefined;
      if (kind === 'cancel' || !('banner' in kind)) continue;
      this.banner = { owner, until: now + kind.banner[1] };
      element('banner').replaceChildren(make('span', '', kind.banner[0]));
    }
    element('banner').hidden = !this.banner || now > this.banner.until;
  }

  hideBanner(): void {
    this.banner = undefined;
    element('banner').hidden = true;
  }

  /** Keeps the widgets of one anchor in the order of their ids. */
  private insert(box: HTMLElement, id: number, anchor: HTMLElement): void {
    const later = [...this.shown].filter(([other, { element }]) => other > id && element.parentElement === anchor).sort(([a], [b]) => a - b);
    anchor.insertBefore(box, later[0]?.[1].element ?? null);
  }

  private build(content: Exclude<Content, { menu: unknown }>): (Node | string)[] {
    if ('text' in content) return [content.text];
    if ('countdown' in content) return [make('small', '', content.countdown.label ?? ''), make('b', '')];
    if ('bar' in content) {
      const { value, max, label, color } = content.bar;
      const filling = make('div', '');
      Object.assign(filling.style, { width: `${100 * Math.min(Math.max(value / max, 0), 1)}%`, background: cssColor(color) });
      return [make('span', '', label ?? ''), make('b', '', max === 1 ? '' : `${rounded(value)} / ${rounded(max)}`), make('div', 'track', filling)];
    }
    const { columns, rows } = content.table;
    const alignment = (cell: unknown): string => (typeof cell === 'number' ? 'number' : '');
    const head = make('tr', '', ...columns.map((text, column) => make('th', alignment(rows[0]?.[column]), text)));
    return [make('table', '', head, ...rows.map((row) => make('tr', '', ...row.map((cell) => make('td', alignment(cell), String(cell))))))];
  }
}
