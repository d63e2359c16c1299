// What client scripts do to the camera once it has followed the player: a flight along a path, and shaking.
import { CatmullRomCurve3, MathUtils, type PerspectiveCamera, Vector3 } from 'three';
import type { CameraKey, CameraPath } from 'whipcord-client';

/** Puts the camera on a path at a server time. `target` becomes the point that it looks at. */
export function fly(camera: PerspectiveCamera, target: Vector3, { start, keys }: CameraPath, time: number, origin: Vector3): void {
  const passed = keys.filter(({ seconds }) => seconds <= time - start).length;
  const [from, to] = [keys[passed - 1], keys[passed]];
  const index = from && to ? passed - 1 + MathUtils.inverseLerp(from.seconds, to.seconds, time - start) : Math.max(passed - 1, 0);
  const along = (pick: (key: CameraKey) => [number, number, number]): Vector3 => {
    const points = keys.map((key) => new Vector3(...pick(key)).sub(origin));
    return keys.length > 1 ? new CatmullRomCurve3(points).getPoint(index / (keys.length - 1)) : (points[0] ?? new Vector3());
  };
  camera.position.copy(along(({ position }) => position));
  camera.lookAt(target.copy(along(({ lookAt }) => lookAt)));
}

export class Shake {
  private last = { angle: 0, duration: 0, began: 0, owner: 0 };
  private readonly isUnwanted = matchMedia('(prefers-reduced-motion: reduce)');

  start(angle: number, duration: number, seconds: number, owner: number): void {
    this.last = { angle, duration, began: seconds, owner };
  }

  /** Ends it, if this resource began it or none is named. */
  stop(owner = this.last.owner): void {
    if (owner === this.last.owner) this.last.duration = 0;
  }

  apply(camera: PerspectiveCamera, seconds: number): void {
    const { angle, duration, began } = this.last;
    const age = seconds - began;
    if (age >= duration || this.isUnwanted.matches) return;
    const radians = MathUtils.degToRad(angle) * (1 - age / duration);
    camera.rotateX(radians * Math.cos(71 * age)).rotateY(radians * Math.sin(53 * age));
  }
}
