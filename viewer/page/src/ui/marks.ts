// A preview's problems and events: marks on the time bar, and a list in which to read them.
import type { Mark, Playback } from 'whipcord-client';
import { element, make, setText } from './dom';

const counted = (count: number, noun: string): string => `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;

export class Marks {
  private shown = '';

  constructor(private readonly seek: (time: number) => void) {}

  show({ marks, length }: Playback): void {
    const wanted = JSON.stringify([marks, length]);
    if (wanted === this.shown) return;
    this.shown = wanted;
    const problems = marks.filter(({ isProblem }) => isProblem).length;
    setText(element('marks-summary'), `${counted(problems, 'problem')}, ${counted(marks.length - problems, 'event')}`);
    element('marks-list').replaceChildren(...marks.map((mark) => {
      const when = make('small', '', mark.time === null ? 'throughout' : `${mark.time.toFixed(3)} s`);
      return make('li', '', this.button(mark, when, make('span', '', mark.text)));
    }));
    element('marks-bar').replaceChildren(...marks.map((mark) => {
      const button = this.button(mark);
      button.title = button.ariaLabel = mark.text;
      // A problem without a time covers the whole bar.
      if (mark.time === null) button.classList.add('throughout');
      else button.style.left = `${100 * Math.min(mark.time / (length || 1), 1)}%`;
      return button;
    }));
  }

  private button({ isProblem, time }: Mark, ...children: Node[]): HTMLElement {
    const button = make('button', isProblem ? 'problem' : 'event', ...children);
    if (time !== null) button.onclick = () => this.seek(time);
    return button;
  }
}
