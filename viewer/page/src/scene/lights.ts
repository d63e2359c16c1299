// The scripts' lights. Only the nearest shine, because each one costs every pixel some work.
import { PointLight, type Scene, type Vector3 } from 'three';
import type { Items } from '../items';

const MAX_LIGHTS = 6;
/** The candela of an intensity of 1. */
const TORCH = 9;

export class Lights {
  /** It only ever grows, two at a time, since a change of the count recompiles every shader. */
  private readonly pool: PointLight[] = [];

  constructor(private readonly scene: Scene) {}

  draw(items: Items, origin: Vector3, viewer: Vector3): void {
    const lights = items.nearest('light', viewer, MAX_LIGHTS);
    while (this.pool.length < lights.length || this.pool.length % 2) {
      const light = new PointLight(0, 0, 1, 1.4);
      this.pool.push(light);
      this.scene.add(light);
    }
    this.pool.forEach((light, index) => {
      const shown = lights[index];
      light.intensity = TORCH * (shown?.value.intensity ?? 0);
      if (!shown) return;
      light.position.subVectors(shown.position, origin);
      light.color.set(shown.value.color);
      light.distance = shown.value.radius;
    });
  }
}
