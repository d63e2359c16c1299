// What the editor's scenarios do with the mouse and the keyboard, and how they look at what a page shows.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { drawFrames, eventually } from './steps.js';
import { whipcord } from './whipcord.js';

/** Runs in a page, and keeps the last world that its WebAssembly made in `window.world`, with all the props in `window.props`. */
function watchWorld() {
  const [{ instantiate }, reader] = [WebAssembly, new window.Frames.FrameReader()];
  window.props = new Map();
  WebAssembly.instantiate = async (bytes, imports) => {
    let made;
    const emit = (channel, start, length) => {
      if (channel === 5) {
        window.world = reader.read(made.instance.exports.memory.buffer.slice(start, start + length)).world ?? window.world;
        window.world?.props.removed.forEach((id) => window.props.delete(id));
        window.world?.props.placed.forEach((prop) => window.props.set(prop.id, prop));
        for (const { look } of window.world?.skins ?? []) window.skinFile = look?.file?.path ?? window.skinFile;
        window.sounds = [...(window.sounds ?? []), ...(window.world?.presentation?.cues ?? []).flatMap(({ cue }) => cue.kind.sound?.[0].name ?? [])];
      }
      imports.host.emit(channel, start, length);
    };
    return (made = await instantiate(bytes, imports?.host?.emit ? { host: { emit } } : imports));
  };
}

/** Lets `worldOf` read every page of this page's profile. */
export async function observe(page) {
  const [bundle] = buildSync({ entryPoints: ['../../bindings/npm/src/frame.ts'], bundle: true, globalName: 'Frames', write: false, logLevel: 'error' }).outputFiles;
  await page.context().addInitScript(`${bundle.text}; window.Frames = Frames; (${watchWorld})();`);
}

/** The page's next world, with its numbers as plain lists. */
export async function worldOf(page) {
  await drawFrames(page, 2);
  const text = await page.evaluate(() => JSON.stringify({ ...window.world, props: [...window.props.values()] }, (_, value) => (value instanceof Float32Array ? [...value] : value)));
  return JSON.parse(text);
}

export async function idle(page) {
  await page.waitForSelector('.busy[aria-busy=false]');
  await drawFrames(page, 2);
}

export async function visit(page, url, size = { width: 1000, height: 600 }) {
  await page.setViewportSize(size);
  await page.goto(url);
  await idle(page);
}

/** Runs `whipcord studio open`, and opens its page. */
export async function openEditor(page, folder, size) {
  const editor = whipcord('studio', 'open', folder, '--no-open');
  await observe(page);
  await visit(page, await editor.url, size);
  return editor;
}

/** Calls a tool from the command line, and gives its report. */
export async function callTool(folder, tool, given = {}) {
  return JSON.parse((await promisify(execFile)(process.env.WHIPCORD, ['studio', 'call', tool, JSON.stringify(given), '--dir', folder])).stdout);
}

const readJson = (folder, path) => JSON.parse(readFileSync(join(folder, path), 'utf8'));
export const projectIn = (folder) => readJson(folder, 'whipcord-studio.json');
export const animationIn = (folder) => readJson(folder, projectIn(folder).animation);
export const named = (page, name, role = 'button') => page.getByRole(role, { name, exact: true });
export const assertNoError = async (page) => assert.deepEqual(await page.locator('.messages .error').allTextContents(), []);

export async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** A plain click, which doesn't wait for the frames that Playwright's own does. */
export async function press(page, name, role) {
  const target = named(page, name, role).first();
  await target.evaluate((element) => element.scrollIntoView({ block: 'nearest' }));
  await page.mouse.click(...(await centreOf(target)));
  await idle(page);
}

export async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(String(text));
  await page.keyboard.press('Enter');
  await idle(page);
}

export async function choose(page, label, words) {
  await named(page, label, 'combobox').selectOption({ label: words });
  await idle(page);
}

/** Presses the button, and moves the pointer by so many pixels. It lets go unless `holds` is set. */
export async function dragFrom(page, [x, y], right, down, holds = false) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + right, y + down, { steps: 3 });
  if (holds) return;
  await page.mouse.up();
  await idle(page);
}

export const dotOf = (page, name) => centreOf(page.locator(`.dot[title="${name}"]`));

/** Feels outward from a point for a part of the gizmo, as a user does by its highlight. */
export async function findAxis(page, [x, y], axis, [right, down]) {
  for (let pixels = 14; pixels < 130; pixels += 4) {
    const point = [x + right * pixels, y + down * pixels];
    await page.mouse.move(...point);
    if (await page.evaluate(([x, y, axis]) => document.elementFromPoint(x, y).matches(`[data-axis=${axis}] > canvas`), [...point, axis])) return point;
  }
  throw new Error(`the gizmo has no ${axis} axis there`);
}

export const dismiss = (page) => page.evaluate(() => document.querySelector('[aria-label=Dismiss]')?.click());

/** Drops files on the page, as from a file manager. */
export async function startDrop(page, files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) await session.send('Input.dispatchDragEvent', { type, x: 400, y: 200, data });
}

/** Waits for the page's message about the files too. */
export async function drop(page, ...files) {
  await dismiss(page);
  await startDrop(page, files);
  await page.waitForSelector('.messages [role=alert]');
  await idle(page);
}

/** Exports the project, and returns the resource's folder. */
export async function exportAs(page, folder, language) {
  await press(page, 'Export…');
  await choose(page, 'Language', language);
  await press(page, 'Export');
  await eventually('the export', () => page.getByText('Exported to').count());
  return join(folder, 'exports/my-scene');
}

export const pointsOf = (numbers, stride = 3) => Array.from({ length: numbers.length / stride }, (_, index) => numbers.slice(index * stride, (index + 1) * stride));
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
