// Loads streamed glTF files. They come from the server, so they are not trusted.
import {
  type BufferGeometry, Float32BufferAttribute, InstancedMesh, LoadingManager, type Material, Matrix4, Mesh, MeshStandardMaterial,
  type Object3D, SkinnedMesh, Texture, Vector3,
} from 'three';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { ModelFile } from 'whipcord-client';
import type { ReadFile } from '../source';
import { addDecoders } from './decoders';
import { ModelFiles } from './model-files';
import { type GltfHeader, checkGltfHeader } from './model-check';

/** One shape of a model, and each place where the model has it. */
export interface Part {
  geometry: BufferGeometry;
  material: Material;
  places: Matrix4[];
}

/** The limit on a model's parts, since each part costs a draw call. */
export const MAX_PARTS = 256;
/** A model that nothing uses is kept this long, in case it is spawned again. */
export const KEPT_MS = 30_000;
const MAX_NAME = 200;
/** The nodes that are only for collisions, as in retarget/src/file/geometry.rs. */
const UNDRAWN = /^UCX_|-colonly(\.\d+)?$/;
const MIRROR = new Matrix4().makeScale(-1, 1, 1);
export const Y_UP_TO_Z_UP = new Matrix4().makeRotationX(Math.PI / 2);

/** Told what is wrong with a model, each time that one has loaded. Each problem reads on from the file's name. */
export type ModelListener = (file: ModelFile, problems: string[]) => void;

export const keyOf = ({ resource, version, path }: ModelFile): string => [resource, version, path].join('/');

/** Also says which images can't be used. Their materials are drawn without them. */
export async function loadGltf(file: ModelFile, readFile: ReadFile): Promise<{ gltf: GLTF; problems: string[] }> {
  const files = new ModelFiles(file, readFile);
  const loader = new GLTFLoader(new LoadingManager().setURLModifier((wanted) => files.urlOf(wanted)));
  const brokenImages = new Set<string>();
  loader.register((parser) => {
    const header = parser.json as GltfHeader;
    checkGltfHeader(header);
    // The loader swallows a texture's error, and gives null instead.
    const loadTexture = parser.loadTextureImage.bind(parser);
    parser.loadTextureImage = async (textureIndex, imageIndex, imageLoader) => {
      const texture = await loadTexture(textureIndex, imageIndex, imageLoader);
      if (!texture) brokenImages.add(imageName(header, imageIndex));
      return texture;
    };
    return { name: 'claims', beforeRoot: () => files.prepare(header) };
  });
  await addDecoders(loader);
  const gltf = await loader.parseAsync(await files.readModel(), '').finally(() => files.release());
  if (gltf.scenes.length === 0 || !gltf.scene.getObjectByProperty('isMesh', true)) throw new Error('it has no mesh');
  gltf.scene.updateMatrixWorld(true);
  gltf.scene.traverse((node) => {
    // The loader changes a node's name, and keeps the file's in `userData`.
    node.visible = !UNDRAWN.test(String(node.userData.name));
    // The scene has no environment map, so a fully metallic material would be black.
    const { material } = node as Partial<Mesh>;
    if (material instanceof MeshStandardMaterial) material.metalness = Math.min(material.metalness, 0.4);
  });
  return { gltf, problems: [...brokenImages].map((name) => `is drawn without a texture: its image ${name} is missing or damaged`) };
}

function imageName({ images }: GltfHeader, index: number): string {
  const { uri, name } = images?.[index] ?? {};
  const known = [uri, name].find((text) => typeof text === 'string' && text !== '' && !text.startsWith('data:'));
  return typeof known === 'string' ? known.slice(0, MAX_NAME) : `number ${index}`;
}

/** Loads only the meshes. A file's lights and cameras are left out. */
export function partsOf(scene: Object3D): Part[] {
  const parts = new Map<string, Part>();
  scene.traverseVisible((node) => {
    if (!(node instanceof Mesh)) return;
    const mesh = node as Mesh<BufferGeometry, Material>;
    const [geometry, { material }] = [atRest(mesh), mesh];
    for (const place of placesOf(mesh)) {
      // Mirrored and unmirrored copies can't share a draw call, because half of them would be inside out.
      const isMirrored = place.determinant() < 0;
      const key = [geometry.uuid, material.uuid, isMirrored].join();
      const part = parts.get(key) ?? { geometry: isMirrored ? mirrored(geometry) : geometry, material, places: [] };
      part.places.push(isMirrored ? place.multiply(MIRROR) : place);
      parts.set(key, part);
    }
  });
  if (parts.size > MAX_PARTS) throw new Error(`it has ${parts.size} different meshes, and at most ${MAX_PARTS} are drawn`);
  return [...parts.values()];
}

function placesOf(mesh: Mesh): Matrix4[] {
  const place = Y_UP_TO_Z_UP.clone().multiply(mesh.matrixWorld);
  if (!(mesh instanceof InstancedMesh)) return [place];
  return Array.from({ length: mesh.count }, (_, index) => new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * index).premultiply(place));
}

function mirrored(original: BufferGeometry): BufferGeometry {
  const geometry = original.clone();
  const corners = geometry.index?.array ?? Array(geometry.getAttribute('position').count).keys();
  return geometry.applyMatrix4(MIRROR).setIndex([...corners].reverse());
}

/** Until a prop is animated, a skinned or morphed mesh is fixed as the file poses it. */
function atRest(mesh: Mesh): BufferGeometry {
  if (!(mesh instanceof SkinnedMesh) && !mesh.morphTargetInfluences) return mesh.geometry;
  const [geometry, point] = [mesh.geometry.clone(), new Vector3()];
  const points = new Float32BufferAttribute(3 * geometry.getAttribute('position').count, 3);
  for (let index = 0; index < points.count; index++) mesh.getVertexPosition(index, point).toArray(points.array, 3 * index);
  geometry.morphAttributes = {};
  geometry.setAttribute('position', points).computeVertexNormals();
  return geometry;
}

export function disposeModel(parts: Omit<Part, 'places'>[]): void {
  for (const { geometry, material } of parts) {
    disposeMaterial(material);
    geometry.dispose();
  }
}

export function disposeMaterial(material: Material): void {
  Object.values(material).forEach((value) => value instanceof Texture && value.dispose());
  material.dispose();
}
