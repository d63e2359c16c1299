// The demo's round starts from its menu, and a crack is heard: with a mouse, and on a phone that is held either way.
import { assertApart, drawNothing, joinAt, see } from '../steps.js';
import { whipcord } from '../whipcord.js';

/** A cow moos at a crack, and no other sound lasts 0.9 s. */
function listen() {
  const { start } = window.AudioBufferSourceNode.prototype;
  window.AudioBufferSourceNode.prototype.start = function (...args) {
    window.hasMooed ||= Math.abs(this.buffer.duration - 0.9) < 0.01;
    start.apply(this, args);
  };
}

export default async (desk, _, newProfile) => {
  // Each gets a ranch of its own, whose cattle stand where they started.
  const newLink = () => whipcord('demo', '--bind', '127.0.0.1').link;
  const phone = await newProfile({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  // A sound that waits 2 s for a frame is dropped, and on a busy machine without a GPU a frame can take that long.
  for (const page of [phone, desk]) {
    await page.addInitScript(drawNothing);
    await page.addInitScript(listen);
  }
  await joinAt(phone, `${await newLink()}?name=Ada`);
  await phone.locator('.menu button', { hasText: 'big herd' }).tap();
  await see(phone, '.widget.countdown', 'Time left');
  await see(phone, '.widget.bar', '0 / 18');
  for (const [width, height] of [[640, 360], [360, 640]]) {
    await phone.setViewportSize({ width, height });
    // A new widget slides into its place.
    await phone.waitForFunction(() => document.getAnimations().length === 0);
    const boxes = await phone.$$eval('.widget, #stick, #heading, #inspect, #chat-input, #bound-keys', (parts) => parts.map((part) => part.getBoundingClientRect().toJSON()));
    assertApart(boxes, width, height);
  }
  await phone.locator('#bound-keys button', { hasText: 'whip' }).tap();
  await phone.waitForFunction(() => window.hasMooed);
  await phone.close();

  await joinAt(desk, `${await newLink()}?name=Bo`);
  await see(desk, '.widget.menu', 'big herd');
  await desk.keyboard.press('2');
  await see(desk, '.widget.countdown', 'Time left');
  await desk.mouse.click(280, 220);
  await desk.waitForSelector('body[data-aiming=captured]');
  await desk.waitForFunction(() => window.hasMooed);
};
