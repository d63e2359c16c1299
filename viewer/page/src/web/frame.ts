// The script of a web view's frame. It waits for its files from the page, and then becomes the resource's HTML.
// Nothing here keeps that HTML in: the frame's sandbox and its content security policy do.
import { Files, addressOf } from './files';
import type { Start, ViewEvent } from './messages';

const LINKING = ['src', 'href', 'poster'];
/** How long after the page has loaded a framework gets to add its listeners. */
const SETTLE_MS = 50;

/** Points an element's references at the files. */
function relink(element: Element, files: Files): void {
  const rewrite = (name: string, change: (value: string) => string): void => {
    const value = element.getAttribute(name);
    if (value && change(value) !== value) element.setAttribute(name, change(value));
  };
  if (!element.matches('a, base')) LINKING.forEach((name) => rewrite(name, (value) => files.locate(value)));
  rewrite('style', (css) => files.rewriteStyle(css));
  const css = element instanceof HTMLStyleElement ? element.textContent : '';
  if (files.rewriteStyle(css) !== css) element.textContent = files.rewriteStyle(css);
}

/** Changes the arguments of every call of a method. */
function patch(prototype: object, name: string, change: (args: unknown[]) => unknown[]): void {
  const original = Reflect.get(prototype, name) as () => unknown;
  Reflect.set(prototype, name, new Proxy(original, { apply: (target, self, args: unknown[]) => Reflect.apply(target, self, change(args)) as unknown }));
}

/** The frame has nowhere else to go, so links and routers change only the fragment of its address. */
function stayHere(): void {
  const here = (address: string): string => new URL(new URL(address, document.baseURI).hash || '#', location.href).href;
  for (const name of ['pushState', 'replaceState']) patch(History.prototype, name, ([state, title, address]) => [state, title, address && here(address as string)]);
  addEventListener('click', (click) => {
    const link = click.composedPath().find((target) => target instanceof HTMLAnchorElement)?.getAttribute('href');
    if (typeof link !== 'string' || click.defaultPrevented || link.startsWith('javascript:')) return;
    click.preventDefault();
    if (link.startsWith('#')) location.hash = link;
  });
}

/** Catches the references that scripts make later. Where it can, it does so before the browser tries to fetch them. */
function serve(files: Files): void {
  const fetchFile = window.fetch.bind(window);
  window.fetch = (input, options) => fetchFile(files.locate(input instanceof Request ? input.url : String(input)), options);
  const locating = (args: unknown[], index: number): unknown[] => args.map((value, at) => (at === index && value ? files.locate(`${value as string}`) : value));
  window.Audio = new Proxy(Audio, { construct: (target, args) => Reflect.construct(target, locating(args, 0)) as object });
  patch(XMLHttpRequest.prototype, 'open', (args) => locating(args, 1));
  const properties = [[HTMLLinkElement, 'href'], [HTMLScriptElement, 'src'], [HTMLImageElement, 'src'], [HTMLMediaElement, 'src']] as const;
  for (const [{ prototype }, name] of properties) {
    const original = Object.getOwnPropertyDescriptor(prototype, name);
    Object.defineProperty(prototype, name, { ...original, set(this: Element, value: string) { original?.set?.call(this, files.locate(String(value))); } });
  }
  new MutationObserver((changes) => {
    const elements = changes.flatMap(({ type, target, addedNodes }) => (type === 'attributes' ? [target] : [...addedNodes])).filter((node) => node instanceof Element);
    for (const element of elements) [element, ...element.querySelectorAll('[src], [href], [poster], [style], style')].forEach((found) => relink(found, files));
  }).observe(document, { subtree: true, childList: true, attributeFilter: [...LINKING, 'style'] });
}

async function start({ page, files: blobs }: Start, port: MessagePort): Promise<void> {
  const files = await Files.read(blobs);
  const html = new DOMParser().parseFromString((await blobs.get(page)?.text()) ?? '', 'text/html');
  html.querySelectorAll('*').forEach((element) => relink(element, files));
  const added = (tag: string, properties: object): HTMLElement => Object.assign(html.createElement(tag), properties);
  html.head.prepend(added('base', { href: addressOf(page) }), added('script', { type: 'importmap', text: JSON.stringify({ imports: files.imports() }) }));

  // Opening the document drops its listeners, so they are added afterwards.
  document.open();
  serve(files);
  stayHere();
  const sendToGame = (name: string, text: unknown = null): void => port.postMessage([name, typeof text === 'string' ? text : JSON.stringify(text)] satisfies ViewEvent);
  Object.assign(window, { sendToGame });
  // Until then, events wait in the channel.
  addEventListener('load', () => setTimeout(() => {
    port.onmessage = ({ data: [name, text] }: MessageEvent<ViewEvent>) => dispatchEvent(new CustomEvent(name, { detail: JSON.parse(text) as unknown }));
  }, SETTLE_MS));
  // eslint-disable-next-line no-restricted-properties -- This is the resource's own markup, in its own frame.
  document.write(`<!doctype html>${html.documentElement.outerHTML}`);
  document.close();
}

onmessage = ({ source, data, ports: [port] }: MessageEvent<Start>) => {
  if (source === parent && port) void start(data, port);
};
