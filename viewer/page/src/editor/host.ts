// The page's connection to the whipcord process, which has the project.
import { batch } from '@preact/signals';
import type { ReadFile } from '../source';
import { messageOf } from '../ui/dom';
import { preview } from './preview';
import { notice, pending, refusal, rows, setup, state } from './store';
import type { Refusal, Setup, State } from './types';

export interface PictureRequest {
  time: number | null;
  view: 'front' | 'side' | 'top' | null;
}

export interface Reply<T> {
  report?: T & { warnings?: string[] };
  error?: string;
  state: State | Refusal;
}

let serial = 0;
let queue: Promise<unknown> = Promise.resolve();

export async function post(path: string, body: BodyInit): Promise<Response> {
  const response = await fetch(path, { method: 'POST', body }).catch(() => Promise.reject(new Error('whipcord has stopped')));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function showError(error: unknown): void {
  notice.value = { kind: 'error', text: messageOf(error) };
}

/** Sends one request after those before it, so that changes are made in the order that the user made them. */
export function send<T>(path: string, body: BodyInit): Promise<Reply<T>> {
  pending.value++;
  const sent = queue.then(async () => (await (await post(path, body)).json()) as Reply<T>);
  queue = sent.catch(() => {});
  return sent.finally(() => pending.value--);
}

export function receive(next: State | Refusal): void {
  if (next.serial <= serial) return;
  serial = next.serial;
  batch(() => {
    refusal.value = 'refused' in next ? next.refused : null;
    if ('refused' in next) return;
    rows.value = preview.show(next.project, next.animation).rows;
    state.value = next;
  });
}

export const fileUrl = (path: string): string => ['files', ...path.split('/')].map(encodeURIComponent).join('/');

/** A stage streams the project's files under their own paths. */
export const readFile: ReadFile = async (_, path) => {
  const response = await fetch(fileUrl(path.replace(/^stream\//, '')));
  return response.ok ? response.blob() : null;
};

/** Returns once the first state has come. */
export async function connect(takePicture: (request: PictureRequest) => Promise<object>): Promise<void> {
  setup.value = (await (await fetch('setup.json')).json()) as Setup;
  const socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  await new Promise<void>((resolve) => {
    socket.onclose = () => {
      refusal.value = 'whipcord has stopped. Every finished change is saved. Run whipcord studio open again, and use the address that it prints.';
      resolve();
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const news = JSON.parse(data) as { state: State | Refusal } | { picture: PictureRequest; id: number };
      if ('state' in news) receive(news.state);
      else takePicture(news.picture).then((picture) => socket.send(JSON.stringify([news.id, picture])), showError);
      resolve();
    };
  });
}
