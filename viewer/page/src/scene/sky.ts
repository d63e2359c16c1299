import { BackSide, Mesh, ShaderMaterial, SphereGeometry } from 'three';
import type { Daylight } from './daylight';

export function makeSky({ sun, colors: [, horizon, low, zenith] }: Daylight): Mesh {
  const material = new ShaderMaterial({
    side: BackSide,
    depthWrite: false,
    uniforms: { horizon: { value: horizon }, low: { value: low }, zenith: { value: zenith }, sun: { value: sun } },
    vertexShader: /* glsl */ `
      varying vec3 direction;
      void main() {
        direction = position;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      uniform vec3 horizon, low, zenith, sun;
      varying vec3 direction;
      void main() {
        vec3 way = normalize(direction);
        vec3 color = mix(mix(horizon, low, smoothstep(0.0, 0.16, way.z)), zenith, smoothstep(0.06, 0.7, way.z));
        gl_FragColor = vec4(color + vec3(1.0, 0.8, 0.5) * pow(max(dot(way, sun), 0.0), 60.0) * smoothstep(-0.1, 0.0, sun.z), 1.0);
        #include <colorspace_fragment>
      }`,
  });
  const sky = new Mesh(new SphereGeometry(500, 16, 12), material);
  // The sky is drawn last, so that only the pixels that show it are shaded.
  sky.renderOrder = 1;
  return sky;
}
