// A touch screen, held either way, and a gamepad. The server says where the player goes, and a client script what is pressed.
import assert from 'node:assert/strict';
import { assertApart, drawFrames, joinAt, see } from '../steps.js';
import { serveWeb } from '../whipcord.js';

const KEY_COUNT = 14;
const centre = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

export default async (_, folder, newProfile) => {
  const page = await newProfile({ viewport: { width: 640, height: 320 }, hasTouch: true, isMobile: true });
  await joinAt(page, `${await serveWeb(folder).link}?name=Ada`);
  await page.locator('#bound-keys button').nth(KEY_COUNT - 1).waitFor();
  for (const [width, height] of [[640, 320], [320, 640]]) {
    await page.setViewportSize({ width, height });
    const boxes = await Promise.all((await page.locator('#stick, #heading, #inspect, #chat-input, #hints').all()).map((part) => part.boundingBox()));
    assertApart(boxes, width, height);
  }

  const browser = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => browser.send('Input.dispatchTouchEvent', { type, touchPoints });
  const drag = async (from, right, down) => {
    await touch('touchStart', from);
    await touch('touchMove', { x: from.x + right, y: from.y + down });
  };
  const stick = centre(await page.locator('#stick').boundingBox());
  // The camera starts 24° to the left of the heading, and a pixel turns it 0.006 rad: this looks along +y.
  await drag({ x: 100, y: 300 }, 70, 0);
  await touch('touchEnd');
  await drawFrames(page, 3);
  await drag(stick, 0, -30);
  await see(page, '#chat-lines li', 'going north at 1.4');
  const thumb = { x: stick.x + 60, y: stick.y, id: 0 };
  await touch('touchMove', thumb);
  await see(page, '#chat-lines li', 'going east at 4.5');

  const finger = { ...centre(await page.locator('#bound-keys button').first().boundingBox()), id: 1 };
  await touch('touchStart', thumb, finger);
  await touch('touchEnd', finger);
  await see(page, '#log li', /pressed a$/);
  await touch('touchEnd');
  await see(page, '#chat-lines li', 'stopped');
  await page.locator('#bound-keys button').last().tap();
  await see(page, '#log li', /pressed n$/);

  const setPad = (axes, pressed) => page.evaluate(([axes, pressed]) => {
    window.navigator.getGamepads = () => [null, { mapping: 'standard', axes, buttons: [0, 1].map((index) => ({ pressed: index === pressed })) }];
  }, [axes, pressed]);
  await setPad([-0.5, 0, 0, 0], 1);
  await see(page, '#chat-lines li', 'going west at 1.4');
  await setPad([0, -1, 0.4, 0]);
  await see(page, '#chat-lines li', 'going south');
  assert.deepEqual((await page.locator('#log li').filter({ hasText: 'pressed' }).allTextContents()).map((line) => line.at(-1)), ['a', 'n', 'b']);
};
