// The renderer, the light, and what is there on every server: a floor and a sky.
import {
  DirectionalLight, Fog, HemisphereLight, Matrix4, type PerspectiveCamera, Scene, Vector2, Vector3, WebGLRenderer,
} from 'three';
import { windowSize } from '../ui/dom';
import { Daylight, USUAL_HOUR } from './daylight';
import { FLOOR_TILE, makeFloor } from './floor';
import { makeSky } from './sky';

const SUN_DISTANCE = 120;
const SHADOW_TEXELS = 2048;
const UP = new Vector3(0, 0, 1);
const [AMBIENT, FILL] = [1.3, 0.85];
/** The sun moves in steps of this many hours, so that shadow edges don't crawl. */
const HOUR_STEP = 0.02;

export class Stage {
  readonly scene = new Scene();
  readonly renderer: WebGLRenderer;
  readonly daylight = new Daylight();
  private readonly sun = new DirectionalLight();
  private readonly ambient = new HemisphereLight(0xcddfff, 0xb5a27c);
  /** Low and opposite the morning sun, it gives shape to what the sun doesn't reach. */
  private readonly fill = new DirectionalLight(0xdfe8ff);
  private readonly fog = new Fog(0, 18, 150);
  /** From the sun's axes to the world's. */
  private readonly sunAxes = new Matrix4();
  private hourStep?: number;
  private readonly floor = makeFloor();
  private readonly sky = makeSky(this.daylight);

  constructor(canvas: HTMLCanvasElement, context: WebGL2RenderingContext, private readonly size = windowSize) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.shadowMap.enabled = true;

    const { shadow } = this.sun;
    this.sun.castShadow = true;
    shadow.mapSize.setScalar(SHADOW_TEXELS);
    shadow.camera.up.copy(UP);
    shadow.camera.far = 2 * SUN_DISTANCE;
    shadow.normalBias = 0.02;
    shadow.radius = 1.5;

    this.ambient.position.copy(UP);
    this.fill.position.set(-0.5, 0.85, 0.2);
    this.scene.fog = this.fog;
    this.scene.add(this.sun, this.sun.target, this.ambient, this.fill, this.floor, this.sky);
  }

  set hour(hour: number | null) {
    const step = Math.round((hour ?? USUAL_HOUR) / HOUR_STEP);
    if (step === this.hourStep) return;
    this.hourStep = step;
    const { daylight } = this;
    daylight.setHour(HOUR_STEP * step);
    this.sun.color.copy(daylight.colors[0]);
    // The fog has the horizon's colour, so the floor has no edge.
    this.fog.color.copy(daylight.colors[1]);
    this.sun.intensity = daylight.directStrength;
    this.ambient.intensity = AMBIENT * daylight.ambientStrength;
    this.fill.intensity = FILL * daylight.ambientStrength;
    this.sunAxes.lookAt(daylight.light, new Vector3(), UP);
  }

  set hasFloor(hasFloor: boolean) {
    this.floor.visible = hasFloor;
  }

  render(camera: PerspectiveCamera, target: Vector3, distance: number): void {
    const [size, ratio] = [this.renderer.getSize(new Vector2()), Math.min(devicePixelRatio, 2)];
    const [width, height] = this.size();
    if (size.x !== width || size.y !== height || ratio !== this.renderer.getPixelRatio()) {
      this.renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.sky.position.copy(camera.position);
    this.floor.position.copy(target).divideScalar(FLOOR_TILE).round().multiplyScalar(FLOOR_TILE).setZ(0);
    this.aimShadows(camera, target, distance);
    this.renderer.render(this.scene, camera);
  }

  /** Fits the shadow map to what is near the camera, and moves it by whole texels so that shadow edges don't shimmer. */
  private aimShadows(camera: PerspectiveCamera, target: Vector3, distance: number): void {
    const half = 8 * Math.ceil((9 + distance) / 8);
    const texel = (2 * half) / SHADOW_TEXELS;
    const centre = camera.getWorldDirection(this.sun.target.position).setZ(0).multiplyScalar(half * 0.55).add(target);
    centre.applyMatrix4(this.sunAxes.clone().invert()).divideScalar(texel).round().multiplyScalar(texel).applyMatrix4(this.sunAxes);
    this.sun.position.copy(centre).addScaledVector(this.daylight.light, SUN_DISTANCE);
    Object.assign(this.sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half }).updateProjectionMatrix();
  }
}
