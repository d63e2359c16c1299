import { BackSide, Color, Mesh, ShaderMaterial, SphereGeometry, type Vector3 } from 'three';

/** The fog has this colour too, so the floor has no edge. */
export const HORIZON = new Color(0xe9e4d2);

export function makeSky(towardSun: Vector3): Mesh {
  const material = new ShaderMaterial({
    side: BackSide,
    depthWrite: false,
    uniforms: {
      horizon: { value: HORIZON },
      low: { value: new Color(0xa9cde6) },
      zenith: { value: new Color(0x4f8ed0) },
      sun: { value: towardSun },
    },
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
        gl_FragColor = vec4(color + vec3(1.0, 0.8, 0.5) * pow(max(dot(way, sun), 0.0), 60.0), 1.0);
        #include <colorspace_fragment>
      }`,
  });
  const sky = new Mesh(new SphereGeometry(500, 16, 12), material);
  // The sky is drawn last, so that only the pixels that show it are shaded.
  sky.renderOrder = 1;
  return sky;
}
