// Resources' own HTML. Each view is a sandboxed frame with an origin of its own, and is given its files by the page.
import type { ModelFile, Presentation, WebView } from 'whipcord-client';
import type { Items } from '../items';
import type { ModelListener } from '../scene/models';
import type { ReadFile, Send } from '../source';
import { element, messageOf, wellFormed } from '../ui/dom';
import type { Start, ViewEvent } from './messages';

const [MAX_FILES, MAX_BYTES] = [1000, 64 << 20];
/** The limits of an event's name and payload, as in entities/src/ranges.rs. */
const [MAX_NAME_BYTES, MAX_PAYLOAD_BYTES] = [256, 32 << 10];

interface Open {
  frame: HTMLIFrameElement;
  channel: MessageChannel;
  /** It is `false` while its files are being downloaded. */
  hasFiles: boolean;
  view?: WebView;
}

const fits = (text: unknown, bytes: number): text is string => typeof text === 'string' && text.length <= bytes && new Blob([text]).size <= bytes;

export class WebViews {
  /** Frames in a shadow tree are not in `window.frames`, so one view can't find another. */
  private readonly layer = element('web-views').attachShadow({ mode: 'open' });
  private readonly open = new Map<number, Open>();

  constructor(private readonly send: Send, private readonly readFile: ReadFile, private readonly onFile: ModelListener) {}

  get hasFocus(): boolean {
    return [...this.open.values()].some(({ view }) => view?.visible && view.focused);
  }

  update(items: Items, { cues }: Presentation): void {
    const views = items.all('webView');
    this.closeWhere((id) => !views.some((view) => view.id === id));
    for (const { id, value: view, files } of views) {
      const open = this.open.get(id) ?? this.create(id);
      const page = files.find(({ path }) => path === view.path);
      if (page && !open.hasFiles) {
        open.hasFiles = true;
        this.load(open, page, files).catch((error: unknown) => this.onFile(page, [`can't be shown: ${messageOf(error)}`]));
      }
      if (open.view !== view) this.arrange(open, view);
    }
    // A click beside a view, or the closing of another, leaves the keyboard with the page.
    const active = [...this.open.values()].reverse().find(({ view }) => view?.visible && view.focused);
    if (document.activeElement === document.body && document.hasFocus()) active?.frame.focus();
    for (const { cue: { kind } } of cues) {
      if (kind === 'cancel' || !('webEvent' in kind)) continue;
      const [id, ...event] = kind.webEvent;
      this.open.get(id)?.channel.port1.postMessage(event satisfies ViewEvent);
    }
  }

  closeWhere(test: (id: number) => boolean): void {
    for (const [id, { frame, channel }] of this.open) {
      if (!test(id)) continue;
      if (this.layer.activeElement === frame) focus();
      frame.remove();
      channel.port1.close();
      this.open.delete(id);
    }
  }

  private create(id: number): Open {
    const open = { frame: document.createElement('iframe'), channel: new MessageChannel(), hasFiles: false };
    open.frame.sandbox.add('allow-scripts', 'allow-forms');
    open.channel.port1.onmessage = ({ data }: MessageEvent<unknown>) => {
      const [name, text] = Array.isArray(data) ? (data as unknown[]) : [];
      if (fits(name, MAX_NAME_BYTES) && fits(text, MAX_PAYLOAD_BYTES)) this.send({ type: 'webEvent', view: id, name: wellFormed(name), text: wellFormed(text) });
    };
    this.open.set(id, open);
    return open;
  }

  private async load(open: Open, page: ModelFile, all: ModelFile[]): Promise<void> {
    if (all.length > MAX_FILES) throw new Error(`its folder has more than ${MAX_FILES} files`);
    const [folder, files] = [page.path.lastIndexOf('/') + 1, new Map<string, Blob>()];
    let bytes = 0;
    for (const { resource, path } of all) {
      const content = await this.readFile(resource, path);
      if ((bytes += content?.size ?? 0) > MAX_BYTES) throw new Error(`its folder has more than ${MAX_BYTES >> 20} MiB`);
      if (content) files.set(path.slice(folder), content);
    }
    if (![...this.open.values()].includes(open)) return;
    const { frame, channel } = open;
    const start = (): void => {
      // The frame's origin has no name to send to.
      frame.contentWindow?.postMessage({ page: page.path.slice(folder), files } satisfies Start, '*', [channel.port2]);
      if (open.view?.focused) frame.focus();
    };
    frame.addEventListener('load', start, { once: true });
    frame.src = `web-view.html?v=${BUILD}`;
    this.layer.append(frame);
  }

  private arrange(open: Open, view: WebView): void {
    const { frame, view: before } = open;
    const [[left, top], [width, height], isActive] = [view.corner, view.size, view.visible && view.focused];
    const length = (pixels: number | null): string => (pixels === null ? '100%' : `${pixels}px`);
    Object.assign(frame.style, {
      position: 'absolute',
      border: '0',
      // With the page's own dark scheme, a frame would not be transparent.
      colorScheme: 'light',
      left: left === null ? '50%' : `${left}px`,
      top: top === null ? '50%' : `${top}px`,
      translate: `${left === null ? -50 : 0}% ${top === null ? -50 : 0}%`,
      width: length(width),
      height: length(height),
      maxWidth: '100%',
      maxHeight: '100%',
      visibility: view.visible ? '' : 'hidden',
      pointerEvents: isActive ? 'auto' : 'none',
    });
    frame.inert = !isActive;
    open.view = view;
    if (isActive === Boolean(before?.visible && before.focused)) return;
    if (isActive) frame.focus();
    else focus();
  }
}
