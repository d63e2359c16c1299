// Effects and sounds are the game's, so each is shown as a burst with its name: sparks, or a ring of strokes.
import { type Camera, Color, MeshBasicMaterial, OctahedronGeometry, type Scene, Vector3 } from 'three';
import type { Effect } from 'whipcord-client';
import type { Labels } from '../ui/labels';
import { Instances } from './instances';

const MAX_COUNT = 64;
const [BURST_SECONDS, LABEL_SECONDS] = [0.5, 1.1];
const RAYS = 14;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const [SOUND, SPARK] = [new Color(0xfff8e6), new Color(0xffa228)];

const [centre, way, from, to] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];

export class Effects {
  private readonly rays: Instances;
  private live: { effect: Effect; fired: number }[] = [];

  constructor(scene: Scene) {
    this.rays = new Instances(scene, new OctahedronGeometry().scale(1, 0.5, 1), new MeshBasicMaterial(), false);
  }

  draw(fresh: Effect[], origin: Vector3, camera: Camera, labels: Labels, seconds: number): void {
    this.live.push(...fresh.map((effect) => ({ effect, fired: seconds })));
    this.live = this.live.filter(({ fired }) => seconds - fired < LABEL_SECONDS).slice(-MAX_COUNT);
    this.rays.count = 0;
    for (const { effect, fired } of this.live) {
      const age = seconds - fired;
      centre.fromArray(effect.position).sub(origin);
      if (age < BURST_SECONDS) this.burst(effect, age / BURST_SECONDS, camera);
      centre.z += 0.35 + 0.2 * age;
      labels.add('effect', `${effect.isSound ? '♪' : '✦'} ${effect.name}`, centre, Math.min(3 * (1 - age / LABEL_SECONDS), 1));
    }
  }

  private burst({ isSound, scale }: Effect, share: number, camera: Camera): void {
    const size = Math.min(Math.max(scale, 0.25), 8);
    const [outer, inner] = [size * (0.2 + 0.3 * Math.sqrt(share)), size * (0.08 + 0.42 * share)];
    const count = isSound ? RAYS : 2 * RAYS;
    for (let ray = 0; ray < count; ray++) {
      if (isSound) way.set(Math.cos((2 * Math.PI * ray) / count), Math.sin((2 * Math.PI * ray) / count), 0).applyQuaternion(camera.quaternion);
      else way.setFromSphericalCoords(1, Math.acos(1 - (2 * ray + 1) / count), ray * GOLDEN_ANGLE);
      way.multiplyScalar(ray % 2 ? 0.75 : 1);
      from.copy(centre).addScaledVector(way, inner);
      this.rays.addBetween(from, to.copy(centre).addScaledVector(way, outer), 0.012 * size * (1 - share / 2), isSound ? SOUND : SPARK);
    }
  }
}
