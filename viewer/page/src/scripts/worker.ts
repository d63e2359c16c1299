// The script worker's entry point.
import type { ToWorker } from './messages';
import { Runtime } from './runtime';

const runtime = new Runtime((message) => postMessage(message));
addEventListener('message', (event: MessageEvent<ToWorker>) => runtime.handle(event.data));
