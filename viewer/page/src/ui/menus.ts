// Menus: choosing by mouse, touch, the digit keys or a gamepad. The keys and the gamepad work the newest menu.
import type { Menu } from 'whipcord-client';
import type { Send } from '../source';
import { make, onPress, setText } from './dom';

export const MENU_KEYS = [...'123456789'];

export class Menus {
  private newest?: { id: number; element: HTMLElement };
  private selected = 0;

  constructor(private readonly send: Send) {}

  get isOpen(): boolean {
    return this.newest !== undefined;
  }

  /** A menu that is changed keeps its elements, or it would lose a click and its scrolling. */
  fill(box: HTMLElement, id: number, { title, items }: Menu): void {
    if (!box.querySelector('.items')) box.replaceChildren(make('h2', ''), make('div', 'items'));
    const [heading, list] = box.children as unknown as [HTMLElement, HTMLElement];
    setText(heading, title ?? '');
    heading.hidden = title === null;
    [...list.children].slice(items.length).forEach((button) => button.remove());
    items.forEach((text, index) => {
      const button = list.children[index] ?? list.appendChild(this.makeButton(id, index));
      setText(button.lastElementChild as HTMLElement, text);
    });
  }

  private makeButton(menu: number, index: number): HTMLElement {
    const button = make('button', '', make('kbd', 'needs-keyboard', MENU_KEYS[index] ?? ''), make('span', ''));
    onPress(button, () => {
      button.blur();
      this.send({ type: 'choose', menu, index });
    });
    return button;
  }

  setNewest(menu: { id: number; element: HTMLElement } | undefined): void {
    if (menu?.id !== this.newest?.id) this.selected = 0;
    this.newest?.element.classList.toggle('newest', this.newest.id === menu?.id);
    menu?.element.classList.toggle('newest', true);
    this.newest = menu;
    this.buttons().forEach((button, index) => button.classList.toggle('selected', index === this.selected));
  }

  /** Returns whether the newest menu has such an item. */
  choose(index: number): boolean {
    if (!this.newest || index >= this.buttons().length) return false;
    this.send({ type: 'choose', menu: this.newest.id, index });
    return true;
  }

  /** Returns whether a menu has taken this button of a gamepad. */
  pressPad(button: string): boolean {
    const buttons = this.buttons();
    if (button === 'a') return this.choose(this.selected);
    if (buttons.length === 0 || !['up', 'down'].includes(button)) return false;
    this.selected = (this.selected + (button === 'up' ? buttons.length - 1 : 1)) % buttons.length;
    buttons[this.selected]?.scrollIntoView({ block: 'nearest' });
    return true;
  }

  private buttons(): HTMLElement[] {
    return [...(this.newest?.element.querySelectorAll('button') ?? [])];
  }
}
