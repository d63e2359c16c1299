// The server's name, notifications, the download's progress, and the keys that scripts have bound.
import type { Panel } from '../frame';
import { appendTo, bytes, element, make, setData, setText } from './dom';

const NOTIFICATION_MS = 6000;
const MAX_NOTIFICATIONS = 4;
const MAX_KEYS = 8;

export class Hud {
  private keys = '';

  show({ title, download, keys, camera, playback }: Panel): void {
    setData('mode', playback ? 'preview' : 'play');
    setData('camera', camera ? 'script' : 'orbit');
    if (element('title').textContent !== title) document.title = `${title} · Whipcord`;
    setText(element('title'), title);

    element('download').hidden = !download;
    if (download) {
      const { doneBytes, totalBytes, filesLeft } = download;
      element('download-bar', HTMLProgressElement).value = doneBytes / Math.max(totalBytes, 1);
      const left = `${filesLeft} ${filesLeft === 1 ? 'file' : 'files'} left`;
      setText(element('download-text'), `Downloading ${bytes(doneBytes)} of ${bytes(totalBytes)}, ${left}`);
    }

    if (keys.join() !== this.keys) {
      this.keys = keys.join();
      const hint = element('bound-keys');
      hint.replaceChildren(...keys.slice(0, MAX_KEYS).map((key) => make('kbd', '', key.toUpperCase())), ' scripted');
      hint.hidden = keys.length === 0;
    }
  }

  count(players: number): void {
    setData('players', String(players));
    setText(element('count'), `${players} in view`);
  }

  notify(text: string): void {
    const notification = make('div', 'card', text);
    appendTo(element('notifications'), notification, MAX_NOTIFICATIONS);
    setTimeout(() => notification.remove(), NOTIFICATION_MS);
  }
}
