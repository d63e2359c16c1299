// Every effect's particles, in one draw call.
import { BufferAttribute, BufferGeometry, Color, DynamicDrawUsage, MathUtils, type PerspectiveCamera, Points, type Scene, ShaderMaterial, Vector3 } from 'three';
import type { ParticleStyle } from 'whipcord-client';
import type { Items } from '../items';

const MAX_PARTICLES = 4096;
const MAX_EMITTERS = 32;
/** After a longer pause, emitters don't catch up. */
const MAX_STEP_SECONDS = 0.25;

interface Particle {
  style: ParticleStyle;
  /** The resource's run for a burst, or minus the item's id for an emitter. */
  source: number;
  start: Vector3;
  velocity: Vector3;
  born: number;
  life: number;
  color: Color;
}

const place = new Vector3();

export class Particles {
  private live: Particle[] = [];
  private readonly geometry = new BufferGeometry();
  private readonly points: Points;
  /** The pixels that a metre covers at a distance of one, and how brightly the sun lights what doesn't glow. */
  private readonly uniforms = { pixels: { value: 1 }, daylight: { value: 1 } };
  private drawnAt = 0;

  constructor(scene: Scene) {
    for (const [name, size] of Object.entries({ position: 3, paint: 4, shape: 2 })) {
      this.geometry.setAttribute(name, new BufferAttribute(new Float32Array(size * MAX_PARTICLES), size).setUsage(DynamicDrawUsage));
    }
    this.points = new Points(this.geometry, new ShaderMaterial({
      uniforms: this.uniforms,
      transparent: true,
      premultipliedAlpha: true,
      depthWrite: false,
      vertexShader: /* glsl */ `
        uniform float pixels, daylight;
        attribute vec4 paint;
        attribute vec2 shape;
        varying vec4 color;
        void main() {
          gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
          gl_PointSize = shape.x * pixels / gl_Position.w;
          // What glows adds its light, and hides little of what is behind it.
          color = paint.a * vec4(paint.rgb * mix(daylight, 1.0, shape.y), 1.0 - 0.55 * shape.y);
        }`,
      fragmentShader: /* glsl */ `
        varying vec4 color;
        void main() { gl_FragColor = color * (1.0 - smoothstep(0.15, 0.5, distance(gl_PointCoord, vec2(0.5)))); }`,
    }));
    Object.assign(this.points, { frustumCulled: false, renderOrder: 3, visible: false });
    scene.add(this.points);
  }

  /** Adds particles at a place in the world, born over the `during` seconds before `seconds`. */
  emit(style: ParticleStyle, count: number, at: Vector3, source: number, seconds: number, during = 0): void {
    const lowest = Math.cos(MathUtils.degToRad(style.spread));
    for (let made = 0; made < count && this.live.length < MAX_PARTICLES; made++) {
      const [up, round] = [MathUtils.randFloat(lowest, 1), MathUtils.randFloat(0, 2 * Math.PI)];
      const out = Math.sqrt(1 - up ** 2);
      const velocity = new Vector3(out * Math.cos(round), out * Math.sin(round), up).multiplyScalar(style.speed * MathUtils.randFloat(0.4, 1));
      // The shader writes to the screen as it is, so the colour stays in sRGB.
      const color = new Color(style.colors[MathUtils.randInt(0, style.colors.length - 1)]).convertLinearToSRGB();
      this.live.push({ style, source, start: at.clone(), velocity, born: seconds - during * Math.random(), life: style.life * MathUtils.randFloat(0.6, 1), color });
    }
  }

  cancel(source: number): void {
    this.live = this.live.filter((particle) => particle.source !== source);
  }

  draw(items: Items, origin: Vector3, camera: PerspectiveCamera, pixelsHigh: number, daylight: number, seconds: number): void {
    const passed = Math.min(seconds - this.drawnAt, MAX_STEP_SECONDS);
    this.drawnAt = seconds;
    for (const { id, value: { style }, position } of items.nearest('emitter', place.addVectors(camera.position, origin), MAX_EMITTERS)) {
      this.emit(style, Math.floor(style.count * passed + Math.random()), position, -id, seconds, passed);
    }
    this.live = this.live.filter(({ born, life }) => seconds - born < life);
    this.points.visible = this.live.length > 0;
    if (!this.points.visible) return;
    const [positions, paints, shapes] = ['position', 'paint', 'shape'].map((name) => this.geometry.getAttribute(name));
    this.live.forEach(({ style, start, velocity, born, life, color }, index) => {
      const [age, drag] = [seconds - born, Math.max(style.drag, 1e-3)];
      // With drag in proportion to speed, this is how far a speed of 1 has carried it.
      const carried = (1 - Math.exp(-drag * age)) / drag;
      place.subVectors(start, origin).addScaledVector(velocity, carried).z -= (style.gravity * (age - carried)) / drag;
      positions?.setXYZ(index, place.x, place.y, place.z);
      paints?.setXYZW(index, color.r, color.g, color.b, style.opacity * (1 - (age / life) ** 3));
      shapes?.setXY(index, MathUtils.lerp(...style.size, age / life), Number(style.glow));
    });
    Object.values(this.geometry.attributes).forEach((attribute) => (attribute.needsUpdate = true));
    this.geometry.setDrawRange(0, this.live.length);
    this.uniforms.pixels.value = pixelsHigh / (2 * Math.tan(MathUtils.degToRad(camera.fov / 2)));
    this.uniforms.daylight.value = daylight;
  }
}
