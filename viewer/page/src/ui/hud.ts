// The server's name, notifications, and the download's progress.
import type { Panel } from 'whipcord-client';
import { bytes, element, make, setData, setText } from './dom';

const NOTIFICATION_MS = 6000;
const MAX_NOTIFICATIONS = 4;

export class Hud {
  show({ title, download, camera, playback }: Panel): void {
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
  }

  count(players: number): void {
    setData('players', String(players));
    setText(element('count'), `${players} in view`);
  }

  notify(text: string): void {
    const notification = make('div', 'card', text);
    const list = element('notifications');
    list.append(notification);
    if (list.childElementCount > MAX_NOTIFICATIONS) list.firstElementChild?.remove();
    setTimeout(() => notification.remove(), NOTIFICATION_MS);
  }
}
