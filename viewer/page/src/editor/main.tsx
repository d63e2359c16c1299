// The studio's editor. It shows a project and calls the studio's tools. All posing and simulation are in its WebAssembly.
import { render } from 'preact';
import { messageOf } from '../ui/dom';
import { watchDrops } from './files';
import { connect } from './host';
import { App, Refusal } from './panels/app';
import { watchKeys } from './shortcuts';
import { refusal, state } from './store';
import { Viewport } from './view/viewport';

let viewport: Viewport | undefined;

function start(): void {
  viewport = new Viewport();
  render(<App viewport={viewport} />, document.body);
  viewport.start();
  watchKeys(viewport);
  watchDrops();
}

render(<Refusal />, document.body);
state.subscribe((first) => {
  if (!first || viewport) return;
  queueMicrotask(() => {
    try {
      if (!viewport) start();
    } catch (error) {
      refusal.value = messageOf(error);
    }
  });
});
await connect((request) => viewport?.takePicture(request) ?? Promise.reject(new Error('the project is not open')));
