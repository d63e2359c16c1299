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

export const windowSize = (): [number, number] => [innerWidth, innerHeight];

export function setData(name: string, value: string): void {
  if (document.body.dataset[name] !== value) document.body.dataset[name] = value;
}

export function bytes(count: number): string {
  if (count < 1000) return `${Math.round(count)} B`;
  return count < 1e6 ? `${(count / 1e3).toFixed(1)} kB` : `${(count / 1e6).toFixed(1)} MB`;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** `0xRRGGBB` as CSS. No colour is an empty text, which unsets a style. */
export const cssColor = (color?: number | null): string => (typeof color === 'number' ? `#${color.toString(16).padStart(6, '0')}` : '');

/** Calls `press` with `true` when a pointer goes down on a button, and with `false` when it lets go. It works while another finger is on the stick. */
export function onHold(button: HTMLElement, press: (isDown: boolean) => void): void {
  button.onpointerdown = (down) => {
    // The button must not take the focus, or it would take Space and Enter too.
    down.preventDefault();
    button.setPointerCapture(down.pointerId);
    press(true);
  };
  button.onlostpointercapture = () => press(false);
  button.oncontextmenu = (event) => event.preventDefault();
  // A click from the keyboard has no count.
  button.onclick = (click) => click.detail === 0 && !click.pointerType && [true, false].forEach(press);
}

/** A tap raises no click while another finger is on the stick, so a finger counts when it is lifted. */
export function onPress(button: HTMLElement, press: () => void): void {
  let isTouch = false;
  button.onpointerdown = ({ pointerType }) => (isTouch = pointerType === 'touch');
  button.onpointerup = () => isTouch && press();
  button.onclick = ({ detail }) => (!isTouch || detail === 0) && press();
}

/** Replaces half of a surrogate pair, which the client's JSON can't hold. */
export const wellFormed = (text: string): string => text.replace(/\p{Surrogate}/gu, '\uFFFD');
