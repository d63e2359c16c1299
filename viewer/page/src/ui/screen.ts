// What covers the view before and after play, and the warning that shows while play is held up.
import type { Panel } from 'whipcord-client';
import { element, setData, setText } from './dom';

const AGAIN = 'Run the command again for a new page.';
const SILENT_SERVER = 'Connection lost: the server is not answering. Waiting for it…';
const SILENT_BRIDGE = 'Connection lost: whipcord is not answering. Waiting for it…';
const NO_CONTEXT = 'The browser has stopped the 3D view: its WebGL context was lost. Reload the page if the view does not come back.';

export class Screen {
  onRejoin: () => void = () => {};
  isPlaying = false;
  private hasEnded = false;
  private isAsking = false;
  /** Whether the screen already says why the player is out. */
  private hasReason = false;
  /** The warning about whoever has stopped answering. */
  private silence = '';
  private isContextLost = false;

  constructor() {
    element('rejoin').onclick = () => this.onRejoin();
  }

  show({ status, title, joinStatus, canRejoin, isServerSilent, reconnectingAfter }: Panel): void {
    if (this.hasEnded || this.isAsking) return;
    const advice = canRejoin ? '' : AGAIN;
    this.isPlaying = status.state === 'playing';
    this.hasReason = 'reason' in status;
    this.silence = isServerSilent && !this.hasReason ? SILENT_SERVER : '';
    element('rejoin').hidden = !canRejoin;
    this.warn();
    switch (status.state) {
      case 'connecting':
        if (reconnectingAfter === null) return this.set(status.state, 'Connecting', joinStatus ?? title, '');
        return this.set(status.state, 'Connection lost', joinStatus ?? reconnectingAfter, 'Reconnecting…');
      case 'loading': return this.set(status.state, 'Joining', title, '');
      case 'playing': return this.set(this.silence ? 'unresponsive' : status.state, '', '', '');
      case 'refused': return this.set(status.state, 'Could not join', status.reason, advice);
      case 'disconnected': return this.set(status.state, 'Disconnected', status.reason, advice);
    }
  }

  /** Shows the join form until it has been answered. */
  async whileAsking<T>(title: string, answer: Promise<T>): Promise<T> {
    this.isAsking = true;
    this.set('join', title, '', '');
    const given = await answer;
    this.isAsking = false;
    if (!this.hasEnded) this.set('connecting', 'Connecting', title, '');
    return given;
  }

  /** The bridge has stopped answering. Its next frame undoes this. */
  stall(): void {
    if (this.hasEnded) return;
    this.silence = SILENT_BRIDGE;
    if (this.isPlaying) setData('state', 'unresponsive');
    this.warn();
  }

  setContextLost(isLost: boolean): void {
    this.isContextLost = isLost;
    this.warn();
  }

  /** The socket has closed. A reason that is already showing says more, so it stays. */
  lose(): void {
    if (!this.hasReason) this.set('disconnected', 'Disconnected', 'whipcord has stopped, or too many pages show it', AGAIN);
    this.finish(AGAIN);
  }

  /** Shows why nothing more will happen on this page. */
  end(state: string, title: string, reason: string, advice: string): void {
    this.set(state, title, reason, advice);
    this.finish(advice);
  }

  /** Shows an ending that only a new page can get past. */
  offerReload(state: string, title: string, reason: string): void {
    this.end(state, title, reason, 'Rejoin loads the page again.');
    this.onRejoin = () => location.reload();
    element('rejoin').hidden = false;
  }

  private finish(advice: string): void {
    [this.hasEnded, this.silence] = [true, ''];
    setText(element('screen-advice'), advice);
    element('rejoin').hidden = element('rename').hidden = true;
    this.warn();
  }

  private warn(): void {
    const text = this.silence || (this.isContextLost ? NO_CONTEXT : '');
    setText(element('warning'), text);
    element('warning').hidden = !text;
  }

  private set(state: string, title: string, reason: string, advice: string): void {
    setData('state', state);
    setText(element('screen-title'), title);
    setText(element('screen-reason'), reason);
    setText(element('screen-advice'), advice);
  }
}
