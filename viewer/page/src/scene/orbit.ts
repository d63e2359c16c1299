// The camera: dragged round the player, at a distance that the wheel or a client script sets. In a preview it also pans.
import { MathUtils, PerspectiveCamera, Vector3 } from 'three';
import type { CameraWish, Controls, Figure, ScriptCamera } from 'whipcord-client';
import { watchGestures } from './gestures';

/** From the top of the view to its bottom, in degrees. */
const FOV = 45;
const { clamp, damp, degToRad, euclideanModulo } = MathUtils;

const RADIANS_A_PIXEL = 0.006;
/**
 * How it starts, in degrees and metres. In play it is a little to the side, where the hand that holds things shows. A preview
 * is nearly side on, with room for a lash overhead.
 */
const STARTS = {
  play: { yaw: 24, pitch: 12, distance: 5.2, height: 1.25 },
  preview: { yaw: 105, pitch: 7, distance: 7, height: 1.8 },
};
const FIRST_PERSON: ScriptCamera = { distance: 0, height: 1.65 };
const NEAREST = 1.2;
const FURTHEST = 60;
const FLOOR_CLEARANCE = 0.15;
/** How quickly the camera moves to a new view, as a rate of exponential decay per second. */
const EASING = 9;

export class Orbit {
  readonly camera = new PerspectiveCamera(FOV, 1, 0.1, 600);
  readonly target = new Vector3();
  /** Radians about +z; 0 looks along +y. */
  yaw = 0;
  distance = 0;
  /** Where the camera would be if no wall were in the way, to the centimetre. */
  wish: CameraWish = { height: 0, offset: [0, 0, 0] };
  controls?: Controls;
  /** How much nearer than `distance` a wall keeps the camera. */
  private pulledIn = 0;
  private pitch = 0;
  private height = 0;
  private ownDistance = 0;
  private script: ScriptCamera | null = null;
  /** The angle that the camera still has to turn to get behind the player. */
  private swing = 0;
  private followedAt?: number;
  private isPreview = false;
  private wasAiming = false;
  /** How far the view has been panned from the player. */
  private readonly offset = new Vector3();

  constructor(canvas: HTMLCanvasElement) {
    this.camera.up.set(0, 0, 1);
    watchGestures(canvas, {
      drag: (right, down, wantsPan) => (wantsPan && this.isPreview ? this.pan(right, down) : this.turn(right, down)),
      zoom: (factor) => {
        if (!this.script) this.ownDistance = clamp(this.ownDistance * factor, NEAREST, FURTHEST);
      },
      reset: () => this.offset.set(0, 0, 0),
    });
  }

  get isFirstPerson(): boolean {
    return this.distance - this.pulledIn < 0.4;
  }

  /** `room` is how far from the player the walls let the camera be. */
  follow(player: Figure, asked: ScriptCamera | null, room: number | null, isPreview: boolean, seconds: number): void {
    const script = this.controls?.firstPerson ? FIRST_PERSON : asked;
    const heading = degToRad(player.heading);
    const start = isPreview ? STARTS.preview : STARTS.play;
    this.isPreview = isPreview;
    if (this.followedAt === undefined) {
      // An upright screen needs more distance to have room for a lash on both sides.
      const narrowness = Math.max(innerHeight / Math.max(innerWidth, 1), 1) ** (isPreview ? 1 : 0.5);
      [this.yaw, this.pitch, this.ownDistance] = [heading + degToRad(start.yaw), degToRad(start.pitch), start.distance * narrowness];
    }
    // The body turns with an aiming camera, so the camera must not swing by itself.
    if (this.controls?.aiming && !this.wasAiming) [this.yaw, this.swing] = [heading, 0];
    this.wasAiming = Boolean(this.controls?.aiming);
    if (script && !this.script && !this.wasAiming) this.swing = euclideanModulo(heading - this.yaw + Math.PI, 2 * Math.PI) - Math.PI;
    this.script = script;
    const passed = seconds - (this.followedAt ?? -Infinity);
    this.followedAt = seconds;

    const swingLeft = Math.abs(this.swing) < 1e-3 ? 0 : damp(this.swing, 0, EASING, passed);
    [this.yaw, this.swing] = [this.yaw + this.swing - swingLeft, swingLeft];
    this.distance = damp(this.distance, clamp(script?.distance ?? this.ownDistance, 0.01, FURTHEST), EASING, passed);
    this.height = damp(this.height, script?.height ?? start.height, EASING, passed);

    const { camera, target, yaw, pitch } = this;
    target.fromArray(player.position).add(this.offset).z += this.height;
    camera.position.set(Math.sin(yaw) * Math.cos(pitch), -Math.cos(yaw) * Math.cos(pitch), Math.sin(pitch));
    camera.position.multiplyScalar(this.distance).add(target);
    // The camera may go under the floor if the player is there.
    if (target.z > 0) camera.position.z = Math.max(camera.position.z, FLOOR_CLEARANCE);
    const back = camera.position.clone().sub(target);
    const round = (metres: number): number => Math.round(metres * 100) / 100;
    this.wish = { height: round(this.height), offset: [round(back.x), round(back.y), round(back.z)] };
    // The camera comes in at once, so that it never shows the far side of a wall, and goes out gently.
    const needed = Math.max(back.length() - Math.max(room ?? Infinity, 0.01), 0);
    this.pulledIn = Math.max(needed, Math.min(damp(this.pulledIn, needed, EASING, passed), back.length() - 0.01));
    camera.position.addScaledVector(back.normalize(), -this.pulledIn);
    camera.lookAt(target);
    camera.aspect = innerWidth / Math.max(innerHeight, 1);
    // An upright phone would show only a narrow strip.
    camera.fov = MathUtils.clamp(FOV / camera.aspect ** 0.5, FOV, 70);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  /** Looks the way that the player faces, in degrees, once the server has turned them. */
  face(heading: number): void {
    [this.yaw, this.swing] = [degToRad(heading), 0];
  }

  /** Turns as for a drag of this many pixels. */
  turn(right: number, down: number): void {
    if (this.controls?.disabled) return;
    this.yaw -= right * RADIANS_A_PIXEL;
    this.pitch = clamp(this.pitch + down * RADIANS_A_PIXEL, this.isFirstPerson ? -1.5 : -0.6, 1.5);
    this.swing = 0;
  }

  /** Moves the view so that what is at the target's distance follows the pointer. */
  private pan(right: number, down: number): void {
    const metresAPixel = (2 * this.distance * Math.tan(degToRad(this.camera.fov / 2))) / innerHeight;
    this.offset.add(new Vector3(-right, down, 0).multiplyScalar(metresAPixel).applyQuaternion(this.camera.quaternion));
  }
}
