// Turns the mouse and fingers on the view into turning, panning and zooming.

export interface GestureListener {
  /** A drag, in pixels. It `wantsPan` with Shift, with another button than the first, or with two fingers. */
  drag(right: number, down: number, wantsPan: boolean): void;
  /** Multiply the distance by this. */
  zoom(factor: number): void;
  reset(): void;
}

/** A captured mouse turns the camera less than a drag of the same length does. */
const CAPTURED_SHARE = 0.45;

export function watchGestures(canvas: HTMLCanvasElement, listener: GestureListener): void {
  const pointers = new Map<number, PointerEvent>();
  const gap = (a: PointerEvent, b: PointerEvent): number => Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.ondblclick = () => listener.reset();
  canvas.onpointerdown = (down) => {
    if (document.pointerLockElement) return;
    canvas.setPointerCapture(down.pointerId);
    pointers.set(down.pointerId, down);
  };
  canvas.onlostpointercapture = ({ pointerId }) => pointers.delete(pointerId);
  canvas.onpointermove = (move) => {
    if (document.pointerLockElement) return listener.drag(move.movementX * CAPTURED_SHARE, move.movementY * CAPTURED_SHARE, false);
    const last = pointers.get(move.pointerId);
    if (!last) return;
    pointers.set(move.pointerId, move);
    const other = [...pointers.values()].find((pointer) => pointer !== move);
    if (other) listener.zoom(gap(last, other) / gap(move, other));
    const wantsPan = other !== undefined || move.shiftKey || move.buttons > 1;
    listener.drag((move.clientX - last.clientX) / pointers.size, (move.clientY - last.clientY) / pointers.size, wantsPan);
  };
  canvas.addEventListener('wheel', ({ deltaY, deltaMode }) => {
    listener.zoom(Math.exp((deltaMode === WheelEvent.DOM_DELTA_PIXEL ? deltaY : deltaY * 32) / 800));
  }, { passive: true });
}
