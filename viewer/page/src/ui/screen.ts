// What covers the view before and after play.
import type { Panel } from '../frame';
import { element, setData, setText } from './dom';

const AGAIN = 'Run the command again for a new page.';

export class Screen {
  private hasEnded = false;

  show({ status, title }: Panel): void {
    switch (status.state) {
      case 'connecting': return this.set(status.state, 'Connecting', title, '');
      case 'loading': return this.set(status.state, 'Joining', title, '');
      case 'playing': return this.set(status.state, '', '', '');
      case 'refused': return this.end(status.state, 'Could not join', status.reason, AGAIN);
      case 'disconnected': return this.end(status.state, 'Disconnected', status.reason, AGAIN);
    }
  }

  /** The socket has closed. */
  lose(): void {
    this.end('disconnected', 'Disconnected', 'whipcord has stopped, or too many pages show it', AGAIN);
  }

  /** Shows why play has ended. Only the first reason is shown. */
  end(state: string, title: string, reason: string, advice: string): void {
    this.set(state, title, reason, advice);
    this.hasEnded = true;
    element('download').hidden = true;
  }

  private set(state: string, title: string, reason: string, advice: string): void {
    if (this.hasEnded) return;
    setData('state', state);
    setText(element('screen-title'), title);
    setText(element('screen-reason'), reason);
    setText(element('screen-advice'), advice);
  }
}
