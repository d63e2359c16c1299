// The posed models: characters, what they wear, and animated props.
import { type BufferGeometry, type Camera, Frustum, type Material, Matrix4, Mesh, type Object3D, type Scene, SkinnedMesh, Sphere } from 'three';
import type { ModelFile, Skin, SkinLook, World } from 'whipcord-client';
import type { ReadFile } from '../source';
import { messageOf } from '../ui/dom';
import { KEPT_MS, MAX_PARTS, type ModelListener, disposeMaterial, disposeModel, keyOf, loadGltf } from './models';
import { makeMaterial } from './paint';
import { Puppet, type Template } from './puppet';
import { Troupe } from './troupe';

/** A character is drawn if it is within this many times its height of the view, so that its shadow is too. */
const MARGIN = 2.5;

interface Loaded {
  /** It is absent while the file loads, and `null` if it can't be used. */
  template?: Template | null;
  usedAt: number;
}

interface Shown {
  look: SkinLook;
  puppet?: Puppet;
  material?: Material;
}

const [view, clip, bounds] = [new Frustum(), new Matrix4(), new Sphere()];

export class Skins {
  /** The entities whose own model is drawn here. */
  readonly drawn = new Set<number>();
  /** Those whose own model can't be. */
  readonly failed = new Set<number>();
  private readonly files = new Map<string, Loaded>();
  private shown = new Map<string, Shown>();

  constructor(private readonly scene: Scene, private readonly readFile: ReadFile, private readonly onModel: ModelListener) {}

  /** `unseen` is the character that the camera is inside. */
  draw({ skins, figures }: World, camera: Camera, unseen: number | undefined): void {
    const [before, heights] = [this.shown, new Map(figures.map(({ id, traits }) => [id, traits?.height ?? 2]))];
    this.shown = new Map();
    this.drawn.clear();
    this.failed.clear();
    camera.updateMatrixWorld();
    view.setFromProjectionMatrix(clip.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse));
    for (const skin of skins) {
      const key = `${skin.id}/${skin.slot}`;
      const shown = skin.look ? { look: skin.look } : before.get(key);
      if (!shown) continue;
      this.shown.set(key, shown);
      const puppet = this.puppetFor(skin, shown);
      if (!puppet) continue;
      bounds.center.fromArray(skin.position);
      bounds.radius = MARGIN * (heights.get(skin.id) ?? Infinity);
      puppet.group.visible = skin.id !== unseen && view.intersectsSphere(bounds);
      if (puppet.group.visible) puppet.pose(skin);
    }
    for (const [key, old] of before) {
      if (this.shown.get(key) === old) continue;
      old.puppet?.dispose();
      if (old.material) disposeMaterial(old.material);
    }
    for (const [key, { template, usedAt }] of this.files) {
      template?.troupes.forEach((troupe) => troupe.flush());
      if (template === undefined || performance.now() - usedAt < KEPT_MS) continue;
      template?.troupes.forEach((troupe) => troupe.dispose());
      disposeModel(template?.meshes ?? []);
      this.files.delete(key);
    }
  }

  private puppetFor({ id, slot }: Skin, shown: Shown): Puppet | undefined {
    const { look } = shown;
    const template = look.file && this.templateOf(look.file);
    if (slot === '' && template !== undefined) (template ? this.drawn : this.failed).add(id);
    if (template && !shown.puppet) {
      if (look.material) shown.material = makeMaterial(look.material, false, this.readFile, this.onModel);
      shown.puppet = new Puppet(template, look, shown.material);
      this.scene.add(shown.puppet.group);
    }
    return shown.puppet;
  }

  private templateOf(file: ModelFile): Template | null | undefined {
    const known = this.files.get(keyOf(file));
    const loaded = known ?? { usedAt: 0 };
    loaded.usedAt = performance.now();
    if (!known) {
      this.files.set(keyOf(file), loaded);
      void this.load(file).then((template) => (loaded.template = template));
    }
    return loaded.template;
  }

  private async load(file: ModelFile): Promise<Template | null> {
    try {
      const { gltf, problems } = await loadGltf(file, this.readFile);
      const meshes: Template['meshes'] = [];
      gltf.scene.traverseVisible((node) => node instanceof Mesh && meshes.push(node as Mesh<BufferGeometry, Material>));
      if (meshes.length > MAX_PARTS) throw new Error(`it has ${meshes.length} meshes, and at most ${MAX_PARTS} are posed`);
      const nodes = (await gltf.parser.getDependencies('node')) as Object3D[];
      this.onModel(file, problems);
      const skinned = meshes.filter((mesh) => mesh instanceof SkinnedMesh) as SkinnedMesh<BufferGeometry, Material>[];
      const troupes = new Map<Object3D, Troupe>(skinned.filter((mesh) => Troupe.canDraw(mesh)).map((mesh) => [mesh, new Troupe(this.scene, mesh)]));
      return { meshes, troupes, indices: new Map(nodes.map((node, index) => [node, index])) };
    } catch (error) {
      this.onModel(file, [`can't be drawn in motion: ${messageOf(error)}`]);
      return null;
    }
  }
}
