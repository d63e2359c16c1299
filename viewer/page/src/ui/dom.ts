// Every text goes into the page as text, never as markup.

export function element<T extends HTMLElement>(id: string, kind: new () => T): T;
export function element(id: string): HTMLElement;
export function element(id: string, kind: new () => HTMLElement = HTMLElement): HTMLElement {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** Strings among the children become text nodes. */
export function make(tag: keyof HTMLElementTagNameMap, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves the layout alone if nothing has changed. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function setData(name: string, value: string): void {
  if (document.body.dataset[name] !== value) document.body.dataset[name] = value;
}

export function bytes(count: number): string {
  if (count < 1000) return `${Math.round(count)} B`;
  return count < 1e6 ? `${(count / 1e3).toFixed(1)} kB` : `${(count / 1e6).toFixed(1)} MB`;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
