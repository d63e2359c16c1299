// Draws a server's players as dots and their lashes as lines. Hold the mouse button to walk.
import * as THREE from 'three';
import { JOINT_NUMBERS, connect } from 'whipcord-client';

const url = new URLSearchParams(window.location.search).get('server') ?? 'http://127.0.0.1:7777/';
const client = await connect({ url, name: 'Guest' });
window.onpointerdown = () => client.steer(0, 1);
window.onpointerup = () => client.steer(0, 0);

const renderer = new THREE.WebGLRenderer();
renderer.setSize(window.innerWidth, window.innerHeight);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(50, window.innerWidth / window.innerHeight);
camera.up.set(0, 0, 1);
const floor = new THREE.GridHelper(200, 100).rotateX(Math.PI / 2);
const ownDots = new THREE.PointsMaterial({ color: 'white', size: 0.15 });
const otherDots = new THREE.PointsMaterial({ color: 'cyan', size: 0.15 });
const lashLine = new THREE.LineBasicMaterial({ color: 'yellow' });

/** @param {Float32Array} numbers @param {number} stride How many numbers each point has. Its position comes first. */
function geometryOf(numbers, stride) {
  const positions = new THREE.InterleavedBufferAttribute(new THREE.InterleavedBuffer(numbers, stride), 3, 0);
  return new THREE.BufferGeometry().setAttribute('position', positions);
}

renderer.setAnimationLoop(() => {
  const { world } = client.frame();
  if (!world) return;
  const shapes = world.figures.flatMap(({ id, joints, cord }) => [
    new THREE.Points(geometryOf(joints, JOINT_NUMBERS), id === world.own ? ownDots : otherDots),
    new THREE.Line(geometryOf(cord, 3), lashLine),
  ]);
  const [x, y, z] = world.figures.find(({ id }) => id === world.own)?.position ?? [0, 0, 0];
  camera.position.set(x, y - 6, z + 3);
  camera.lookAt(x, y, z + 1);
  renderer.render(new THREE.Scene().add(floor, ...shapes), camera);
  shapes.forEach(({ geometry }) => geometry.dispose());
});
