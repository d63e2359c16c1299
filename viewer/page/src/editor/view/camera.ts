// The editor's camera. It orbits, pans and zooms as Blender's does, and flies while the right button is down.
import { type Box3, MOUSE, MathUtils, PerspectiveCamera, Sphere, Spherical, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const UP = new Vector3(0, 0, 1);
/** Where each view is from. The character faces +y. */
const VIEWS = { front: new Vector3(0, 1, 0), side: new Vector3(1, 0, 0), top: new Vector3(0, -1e-3, 1) };
/** Right, up and back. */
const FLIGHT: Record<string, Vector3> = {
  KeyW: new Vector3(0, 0, -1), KeyS: new Vector3(0, 0, 1), KeyA: new Vector3(-1, 0, 0), KeyD: new Vector3(1, 0, 0), KeyQ: new Vector3(0, -1, 0), KeyE: new Vector3(0, 1, 0),
};
const METRES_A_SECOND = 4;
const RADIANS_A_PIXEL = 0.004;

export class EditorCamera {
  readonly lens = new PerspectiveCamera(40, 1, 0.05, 1200);
  readonly orbit: OrbitControls;
  isFlying = false;
  private readonly keysDown = new Set<string>();

  constructor(area: HTMLElement, private readonly onChange: () => void) {
    this.lens.up.copy(UP);
    this.lens.position.set(4.3, 3.1, 2);
    this.orbit = new OrbitControls(this.lens, area);
    // The left button orbits too, for those who have no middle one. With Shift, either pans.
    Object.assign(this.orbit, { mouseButtons: { LEFT: MOUSE.ROTATE, MIDDLE: MOUSE.ROTATE }, minDistance: 0.2, maxDistance: 400 });
    this.orbit.target.set(0, 0.5, 1.2);
    this.orbit.addEventListener('change', onChange);
    this.orbit.update();

    area.addEventListener('pointerdown', ({ button }) => (this.isFlying ||= button === 2));
    addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
      this.isFlying &&= (buttons & 2) !== 0;
      if (this.isFlying) this.turn(movementX, movementY);
    });
    for (const ending of ['pointerup', 'blur']) addEventListener(ending, () => (this.isFlying = false));
    addEventListener('keydown', ({ code }) => this.isFlying && this.keysDown.add(code) && onChange());
    addEventListener('keyup', ({ code }) => this.keysDown.delete(code));
  }

  get distance(): number {
    return this.orbit.getDistance();
  }

  look(view: keyof typeof VIEWS): void {
    this.place(VIEWS[view], this.distance);
  }

  frame(box: Box3): void {
    const { center, radius } = box.getBoundingSphere(new Sphere());
    const from = this.lens.position.clone().sub(this.orbit.target);
    this.orbit.target.copy(center);
    this.place(from, (1.1 * Math.max(radius, 0.25)) / Math.sin(MathUtils.degToRad(this.lens.fov / 2) * Math.min(this.lens.aspect, 1)));
  }

  update(seconds: number, aspect: number): void {
    if (!this.isFlying) this.keysDown.clear();
    for (const code of this.keysDown) {
      const way = FLIGHT[code]?.clone().applyQuaternion(this.lens.quaternion).multiplyScalar(METRES_A_SECOND * Math.min(seconds, 0.2));
      if (way) [this.lens.position, this.orbit.target].forEach((point) => point.add(way));
      this.onChange();
    }
    this.lens.aspect = aspect;
    this.lens.updateProjectionMatrix();
    this.lens.updateMatrixWorld();
  }

  private place(from: Vector3, distance: number): void {
    this.lens.position.copy(from).setLength(distance).add(this.orbit.target);
    this.orbit.update();
    this.onChange();
  }

  /** Looks round from where the camera is. */
  private turn(right: number, down: number): void {
    const { x, y, z } = this.orbit.target.clone().sub(this.lens.position);
    // A `Spherical` has y up.
    const gaze = new Spherical().setFromCartesianCoords(y, z, x);
    gaze.theta -= right * RADIANS_A_PIXEL;
    gaze.phi = MathUtils.clamp(gaze.phi + down * RADIANS_A_PIXEL, 0.02, Math.PI - 0.02);
    const turned = new Vector3().setFromSpherical(gaze);
    this.orbit.target.set(turned.z, turned.x, turned.y).add(this.lens.position);
    this.orbit.update();
  }
}
