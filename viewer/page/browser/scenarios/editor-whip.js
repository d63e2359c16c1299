// From an empty folder to a whip's crack, which a server then shows just as the editor does.
import assert from 'node:assert/strict';
import { Quaternion, Vector3 } from 'three';
import {
  animationIn, assertNoError, centreOf, choose, distance, dotOf, dragFrom, exportAs, findAxis, idle, named, observe, openEditor, pointsOf, press, type, worldOf,
} from '../editor.js';
import { eventually, joinAt, see } from '../steps.js';
import { serveWeb } from '../whipcord.js';

/** A figure's joints and lash, in its own frame. */
function inOwnFrame({ position, heading, joints, cord }) {
  const back = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), (-heading * Math.PI) / 180);
  return {
    turns: pointsOf(joints, 7).map((joint) => back.clone().multiply(new Quaternion(...joint.slice(3)).normalize())),
    lash: pointsOf(cord).map((point) => new Vector3(...point).sub(new Vector3(...position)).applyQuaternion(back).toArray()),
  };
}

export default async (page, folder, newProfile) => {
  await openEditor(page, folder);
  await press(page, 'Add a held whip');
  await press(page, 'Side');
  await page.keyboard.press('5');

  // Seen from the right, the character faces right. The first key raises the arm a little with its ring.
  await press(page, 'RightArm', 'option');
  const ring = await findAxis(page, await dotOf(page, 'RightArm'), 'X', [0.5, 0.87]);
  await dragFrom(page, ring, 22, -14);
  const [raised, ...others] = animationIn(folder).keys[0].pose.RightArm;
  assert.ok(raised > 10 && raised < 90 && others.every((angle) => Math.abs(angle) < 0.01), `${raised} ${others}`);

  // The other two put the hand over the head, and then out ahead.
  for (const [time, right, down] of [[0.8, 8, -40], [1, 38, 14]]) {
    await type(page, 'Time', time);
    const [[x, y], hand] = [await dotOf(page, 'RightArm'), await dotOf(page, 'RightHand')];
    await dragFrom(page, hand, x + right - hand[0], y + down - hand[1]);
    const placed = await dotOf(page, 'RightHand');
    assert.ok(Math.hypot(placed[0] - x - right, placed[1] - y - down) < 2, `the hand is at ${placed}, and not under the pointer`);
  }
  assert.deepEqual(animationIn(folder).keys.map(({ time }) => time), [0, 0.8, 1]);
  await type(page, 'Time', 1.8);
  await page.keyboard.press('i');
  await choose(page, 'Blend', 'Smooth');

  await page.keyboard.press('2');
  await choose(page, 'Lash', 'Designed');
  await page.keyboard.press('1');
  await press(page, 'Add a target');
  await type(page, 'Position y', 3.5);
  await see(page, '.findings', 'It misses the target');
  await page.keyboard.press('Control+z');
  await press(page, 'Whip', 'option');
  await page.keyboard.press('2');
  await press(page, 'Aim at the target');
  await see(page, '.findings', 'It hits the target');
  await see(page, '.findings', '1.3 m up');
  await dragFrom(page, await dotOf(page, 'Crack'), 0, -22);
  await see(page, '.findings', '1.6 m up');

  await page.keyboard.press('3');
  await choose(page, 'Sound', 'impact');
  await press(page, 'On the crack');
  const [event] = animationIn(folder).events;
  assert.ok(event.name === 'impact' && event.time > 0.85 && event.time < 1.2, JSON.stringify(event));
  assert.ok(Math.abs((await centreOf(page.locator('.key[data-part=events]')))[0] - (await centreOf(named(page, 'The crack')))[0]) < 1);
  await assertNoError(page);

  const server = serveWeb(await exportAs(page, folder, 'JavaScript'));
  const player = await newProfile();
  await observe(player);
  await joinAt(player, `${await server.link}?name=Ada`);
  const seen = [];
  // One moment of the wind-up, one of the throw, and one after it.
  for (const [from, to] of [[0.2, 0.8], [0.8, 1.15], [1.15, 1.75]]) {
    seen.push(await player.evaluate(async ([from, to]) => {
      for (;; await new Promise(window.requestAnimationFrame)) {
        const own = window.world.figures.find(({ id }) => id === window.world.own);
        if (own.tracks[0]?.time > from && own.tracks[0].time < to) return { ...own, joints: [...own.joints], cord: [...own.cord] };
      }
    }, [from, to]));
  }
  await eventually('the sound', () => player.evaluate(() => window.sounds.includes('impact')));
  await player.close();

  for (const figure of seen) {
    await type(page, 'Time', figure.tracks[0].time.toFixed(4));
    await idle(page);
    const [theirs, ours] = [figure, (await worldOf(page)).figures[0]].map(inOwnFrame);
    const degrees = Math.max(...ours.turns.map((turn, joint) => (turn.angleTo(theirs.turns[joint]) * 180) / Math.PI));
    const metres = Math.max(...ours.lash.map((point, index) => distance(point, theirs.lash[index])));
    assert.ok(ours.lash.length === 14 && degrees < 0.1 && metres < 0.01, `at ${figure.tracks[0].time} s: ${degrees}°, ${metres} m`);
  }
};
