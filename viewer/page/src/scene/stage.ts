// The renderer, the light, and what is there on every server: a floor and a sky.
import {
  DirectionalLight, Fog, HemisphereLight, Matrix4, type PerspectiveCamera, Scene, Vector2, Vector3, WebGLRenderer,
} from 'three';
import { FLOOR_TILE, makeFloor } from './floor';
import { HORIZON, makeSky } from './sky';

const TOWARD_SUN = new Vector3(0.5, -0.68, 0.54).normalize();
const SUN_DISTANCE = 120;
const SHADOW_TEXELS = 2048;
const UP = new Vector3(0, 0, 1);
/** From the sun's axes to the world's. */
const SUN_AXES = new Matrix4().lookAt(TOWARD_SUN, new Vector3(), UP);
const TO_SUN_AXES = SUN_AXES.clone().invert();

export class Stage {
  readonly scene = new Scene();
  readonly renderer: WebGLRenderer;
  private readonly sun = new DirectionalLight(0xffe8c6, 2.95);
  private readonly floor = makeFloor();
  private readonly sky = makeSky(TOWARD_SUN);

  constructor(canvas: HTMLCanvasElement, context: WebGL2RenderingContext) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.shadowMap.enabled = true;

    const { shadow } = this.sun;
    this.sun.castShadow = true;
    shadow.mapSize.setScalar(SHADOW_TEXELS);
    shadow.camera.up.copy(UP);
    shadow.camera.far = 2 * SUN_DISTANCE;
    shadow.normalBias = 0.02;
    shadow.radius = 1.5;

    const ambient = new HemisphereLight(0xcddfff, 0xb5a27c, 1.3);
    ambient.position.copy(UP);
    // A fill light, low and opposite the sun, gives shape to what the sun doesn't reach.
    const fill = new DirectionalLight(0xdfe8ff, 0.85);
    fill.position.set(-0.5, 0.85, 0.2);
    this.scene.fog = new Fog(HORIZON, 18, 150);
    this.scene.add(this.sun, this.sun.target, ambient, fill, this.floor, this.sky);
  }

  set hasFloor(hasFloor: boolean) {
    this.floor.visible = hasFloor;
  }

  render(camera: PerspectiveCamera, target: Vector3, distance: number): void {
    const [size, ratio] = [this.renderer.getSize(new Vector2()), Math.min(devicePixelRatio, 2)];
    if (size.x !== innerWidth || size.y !== innerHeight || ratio !== this.renderer.getPixelRatio()) {
      this.renderer.setDrawingBufferSize(innerWidth, innerHeight, ratio);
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
    centre.applyMatrix4(TO_SUN_AXES).divideScalar(texel).round().multiplyScalar(texel).applyMatrix4(SUN_AXES);
    this.sun.position.copy(centre).addScaledVector(TOWARD_SUN, SUN_DISTANCE);
    Object.assign(this.sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half }).updateProjectionMatrix();
  }
}
