// Drags handles: the selected one by three.js's gizmo, and any that has a dot by that dot. A whole drag is one step.
import { type Camera, MathUtils, type Mesh, Object3D, Plane, Quaternion, type Ray, type Scene, TorusGeometry, Vector3 } from 'three';
import { TransformControls } from 'three/addons/controls/TransformControls.js';
import { make } from '../../ui/dom';
import { commit, draft } from '../changes';
import { pause } from '../playback';
import { isSelected, select, selection, snaps, tool } from '../store';
import type { Change } from '../types';
import type { Handle } from './handles';

/** A pointer that moves by fewer pixels has only clicked. */
export const CLICK_PIXELS = 4;
const SNAPS = { translationSnap: 0.1, rotationSnap: MathUtils.degToRad(15), scaleSnap: 0.1 };

/** The gizmo has three.js's usual size in a view of this height, and is no smaller in a lower one. */
const SIZE_PIXELS = 500;

/** three.js draws the rings as hairlines, which are lost against a body. */
function thickenRing(part: Object3D): void {
  const { geometry } = part as Partial<Mesh>;
  if (!(geometry instanceof TorusGeometry) || geometry.parameters.tube > 0.01) return;
  const [points, normals] = [geometry.getAttribute('position').array, geometry.getAttribute('normal').array];
  points.forEach((value, index) => (points[index] = value + 0.008 * (normals[index] ?? 0)));
}

export class Gizmo {
  readonly dots = make('div', 'dots');
  private readonly controls: TransformControls;
  private readonly proxy = new Object3D();
  private readonly shown = new Map<string, { dot: HTMLElement; handle: Handle }>();
  private attached?: Handle;
  /** The handle as it was when it was grabbed, and what the drag has made of it so far. */
  private drag?: { handle: Handle; change?: Change };
  private isCtrlDown = false;

  constructor(scene: Scene, private readonly camera: Camera, area: HTMLElement, private readonly rayAt: (event: PointerEvent) => Ray, onChange: () => void) {
    this.controls = new TransformControls(camera, area);
    // The middle of the rings is left free for the joint's own dot.
    Object.assign(this.controls, { showXYZE: false });
    this.controls.getHelper().traverse(thickenRing);
    scene.add(this.proxy, this.controls.getHelper());
    this.controls.addEventListener('axis-changed', () => {
      area.dataset.axis = this.controls.axis ?? '';
      onChange();
    });
    this.controls.addEventListener('mouseDown', () => this.attached && this.grab(this.attached));
    this.controls.addEventListener('objectChange', () => this.follow());
    this.controls.addEventListener('mouseUp', () => this.release());
    area.addEventListener('pointermove', ({ ctrlKey }) => {
      this.isCtrlDown = ctrlKey;
      this.snap();
    });
    area.addEventListener('pointercancel', () => this.cancel());
  }

  get isDragging(): boolean {
    return this.drag !== undefined || this.controls.dragging;
  }

  /** Gives up a drag, and says whether there was one. */
  cancel(): boolean {
    if (!this.drag) return false;
    this.drag = undefined;
    draft(null);
    return true;
  }

  update(handles: Handle[], [width, height]: [number, number]): void {
    this.controls.size = SIZE_PIXELS / Math.min(height, 1.6 * SIZE_PIXELS);
    const own = selection.peek();
    const end = own?.kind === 'rope' ? own.end : undefined;
    const chosen = handles.find(({ selection }) => isSelected(selection) && (!end || (selection.kind === 'rope' && selection.end === end)));
    if (!this.controls.dragging) this.attach(chosen);

    const gone = new Set(this.shown.keys());
    for (const handle of handles) {
      if (handle.title === undefined) continue;
      const key = JSON.stringify(handle.selection);
      const shown = this.shown.get(key) ?? { dot: this.makeDot(key, handle), handle };
      this.shown.set(key, Object.assign(shown, { handle }));
      gone.delete(key);
      const { x, y, z } = handle.position.clone().project(this.camera);
      shown.dot.hidden = Math.abs(z) > 1;
      // Those that can be dragged lie over the rest, and the near ones over the far.
      shown.dot.style.zIndex = String(Math.round((handle.move ? 2e6 : 1e6) - 100 * handle.position.distanceTo(this.camera.position)));
      shown.dot.ariaPressed = String(handle === chosen);
      shown.dot.style.translate = `${((1 + x) * width) / 2}px ${((1 - y) * height) / 2}px`;
    }
    for (const key of gone) {
      this.shown.get(key)?.dot.remove();
      this.shown.delete(key);
    }
  }

  /** It has the chosen tool if the handle allows that, and otherwise one that it does. */
  private attach(handle: Handle | undefined): void {
    const allowed = { translate: handle?.move, rotate: handle?.turn, scale: handle?.resize };
    const mode = ([tool.peek(), 'translate', 'rotate'] as const).find((own) => allowed[own]);
    this.attached = handle;
    if (!handle || !mode) return void this.controls.detach();
    this.proxy.position.copy(handle.position);
    this.proxy.quaternion.copy(handle.rotation ?? new Quaternion());
    this.proxy.scale.copy(handle.scale ?? new Vector3(1, 1, 1));
    const isLevel = !(handle.isUpright && mode === 'translate');
    Object.assign(this.controls, { mode, space: mode === 'translate' ? 'world' : 'local', showX: isLevel, showY: isLevel });
    this.controls.attach(this.proxy);
    this.snap();
  }

  private snap(): void {
    for (const [name, step] of Object.entries(SNAPS)) Object.assign(this.controls, { [name]: snaps.peek() === this.isCtrlDown ? null : step });
  }

  private grab(handle: Handle): void {
    pause();
    this.drag = { handle };
  }

  private follow(): void {
    if (!this.drag) return;
    const { position, rotation = new Quaternion(), move, turn, resize } = this.drag.handle;
    const { mode } = this.controls;
    if (mode === 'translate') this.show(move?.(this.proxy.position.clone().sub(position)));
    else if (mode === 'rotate') this.show(turn?.(this.proxy.quaternion.clone().multiply(rotation.clone().invert()).normalize()));
    else this.show(resize?.(this.proxy.scale));
  }

  private show(change: Change | undefined): void {
    if (this.drag && change) draft((this.drag.change = change));
  }

  private release(): void {
    if (this.drag?.change) void commit(this.drag.change);
    this.drag = undefined;
  }

  /** A click on a dot selects its handle, and a drag moves that across the screen. */
  private makeDot(key: string, { selection, title = '', move }: Handle): HTMLElement {
    const dot = this.dots.appendChild(make('button', `dot ${selection.kind}${move ? ' movable' : ''}`));
    dot.title = dot.ariaLabel = title;
    dot.tabIndex = -1;
    dot.onpointerdown = (down) => {
      const handle = this.shown.get(key)?.handle;
      if (down.button !== 0 || !handle) return;
      down.stopPropagation();
      select(handle.selection);
      dot.setPointerCapture(down.pointerId);
      const plane = new Plane().setFromNormalAndCoplanarPoint(this.camera.getWorldDirection(new Vector3()), handle.position);
      const pointAt = (event: PointerEvent): Vector3 => this.rayAt(event).intersectPlane(plane, new Vector3()) ?? handle.position.clone();
      const start = pointAt(down);
      let hasMoved = false;
      dot.onpointermove = (event) => {
        event.stopPropagation();
        if (!hasMoved && handle.move && Math.hypot(event.x - down.x, event.y - down.y) >= CLICK_PIXELS) {
          hasMoved = true;
          this.grab(handle);
        }
        const to = pointAt(event).sub(start).add(handle.position);
        if (snaps.peek() !== event.ctrlKey) to.divideScalar(SNAPS.translationSnap).round().multiplyScalar(SNAPS.translationSnap);
        this.show(handle.move?.(to.sub(handle.position)));
      };
    };
    dot.onlostpointercapture = () => {
      dot.onpointermove = null;
      this.release();
    };
    return dot;
  }
}
