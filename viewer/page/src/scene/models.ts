// Loads streamed glTF files. They come from the server, so they are not trusted.
import {
  type BufferGeometry, Float32BufferAttribute, InstancedMesh, LoadingManager, type Material, Matrix4, Mesh, MeshStandardMaterial,
  type Object3D, SkinnedMesh, Texture, Vector3,
} from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { ModelFile } from 'whipcord-client';
import type { ReadFile } from '../source';
import { ModelFiles } from './model-files';
import { type GltfHeader, checkGltfHeader } from './model-check';

/** One shape of a model, and each place where the model has it. */
export interface Part {
  geometry: BufferGeometry;
  material: Material;
  places: Matrix4[];
}

/** The limit on a model's parts, since each part costs a draw call. */
const MAX_PARTS = 256;
const MAX_NAME = 200;
/** The nodes that are only for collisions, as in retarget/src/file/geometry.rs. */
const UNDRAWN = /^UCX_|-colonly(\.\d+)?$/;
const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const Y_UP_TO_Z_UP = new Matrix4().makeRotationX(Math.PI / 2);

/** Also gives the names of the images that can't be used. Their materials are drawn without them. */
export async function loadModel(file: ModelFile, readFile: ReadFile): Promise<{ parts: Part[]; brokenImages: string[] }> {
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
  const { scene, scenes } = await loader.parseAsync(await files.readModel(), '').finally(() => files.release());
  if (scenes.length === 0 || !scene.getObjectByProperty('isMesh', true)) throw new Error('it has no mesh');
  const parts = partsOf(scene);
  if (parts.length > MAX_PARTS) throw new Error(`it has ${parts.length} different meshes, and at most ${MAX_PARTS} are drawn`);
  return { parts, brokenImages: [...brokenImages] };
}

function imageName({ images }: GltfHeader, index: number): string {
  const { uri, name } = images?.[index] ?? {};
  const known = [uri, name].find((text) => typeof text === 'string' && text !== '' && !text.startsWith('data:'));
  return typeof known === 'string' ? known.slice(0, MAX_NAME) : `number ${index}`;
}

/** Loads only the meshes. A file's lights and cameras are left out. */
function partsOf(scene: Object3D): Part[] {
  const parts = new Map<string, Part>();
  scene.updateMatrixWorld(true);
  // The loader changes a node's name, and keeps the file's in `userData`.
  scene.traverse((node) => (node.visible = !UNDRAWN.test(String(node.userData.name))));
  scene.traverseVisible((node) => {
    if (!(node instanceof Mesh)) return;
    const mesh = node as Mesh<BufferGeometry, Material>;
    const [geometry, { material }] = [atRest(mesh), mesh];
    // The scene has no environment map, so a fully metallic material would be black.
    if (material instanceof MeshStandardMaterial) material.metalness = Math.min(material.metalness, 0.4);
    for (const place of placesOf(mesh)) {
      // Mirrored and unmirrored copies can't share a draw call, because half of them would be inside out.
      const isMirrored = place.determinant() < 0;
      const key = [geometry.uuid, material.uuid, isMirrored].join();
      const part = parts.get(key) ?? { geometry: isMirrored ? mirrored(geometry) : geometry, material, places: [] };
      part.places.push(isMirrored ? place.multiply(MIRROR) : place);
      parts.set(key, part);
    }
  });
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

/** A prop doesn't animate, so a skinned or morphed mesh is fixed as the file poses it. */
function atRest(mesh: Mesh): BufferGeometry {
  if (!(mesh instanceof SkinnedMesh) && !mesh.morphTargetInfluences) return mesh.geometry;
  const [geometry, point] = [mesh.geometry.clone(), new Vector3()];
  const points = new Float32BufferAttribute(3 * geometry.getAttribute('position').count, 3);
  for (let index = 0; index < points.count; index++) mesh.getVertexPosition(index, point).toArray(points.array, 3 * index);
  geometry.morphAttributes = {};
  geometry.setAttribute('position', points).computeVertexNormals();
  return geometry;
}

export function disposeModel(parts: Part[]): void {
  for (const { geometry, material } of parts) {
    Object.values(material).forEach((value) => value instanceof Texture && value.dispose());
    material.dispose();
    geometry.dispose();
  }
}
