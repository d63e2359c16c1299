// While a client script has the player aim, the mouse is captured and the body turns with the camera.
import { MathUtils, Vector3 } from 'three';
import type { Panel } from 'whipcord-client';
import type { Orbit } from '../scene/orbit';
import type { Send } from '../source';
import { setData } from '../ui/dom';

/** The camera turns with a player whom the server has put at least this far away, in metres. */
const TELEPORT_METRES = 2;

export class Aiming {
  private wantsMouse = false;
  private sentHeading: number | null = null;
  private readonly last = { placements: 0, position: new Vector3() };

  constructor(private readonly canvas: HTMLElement, private readonly orbit: Orbit, private readonly send: Send) {
    canvas.addEventListener('click', ({ pointerType }) => pointerType !== 'touch' && this.capture());
    canvas.addEventListener('pointermove', ({ pointerType }) => pointerType === 'touch' && setData('turned', 'true'));
  }

  /** `position` is the player's. `needsCursor` is whether something on the screen has to be clicked. */
  update({ placements, placedHeading }: Panel, position: Vector3, needsCursor: boolean): void {
    const { aiming = false, cursor, disabled, path } = this.orbit.controls ?? {};
    const [wantedMouse, isCaptured] = [this.wantsMouse, document.pointerLockElement === this.canvas];
    this.wantsMouse = aiming && !cursor && !needsCursor;
    if (isCaptured && !this.wantsMouse) document.exitPointerLock();
    if (!wantedMouse && navigator.userActivation?.isActive && matchMedia('(pointer: fine)').matches) this.capture();
    setData('aiming', !this.wantsMouse ? 'off' : isCaptured ? 'captured' : 'free');

    const hasTeleported = placements !== this.last.placements && position.distanceTo(this.last.position) > TELEPORT_METRES;
    if (aiming && hasTeleported) this.orbit.face(placedHeading);
    Object.assign(this.last, { placements, position });
    const heading = aiming && !disabled && !path ? MathUtils.radToDeg(this.orbit.yaw) : null;
    if (heading !== this.sentHeading) this.send({ type: 'face', heading });
    this.sentHeading = heading;
  }

  /** For a new connection, which knows nothing of it. */
  sendAgain(): void {
    this.sentHeading = null;
  }

  /** A browser refuses just after the player has pressed Escape. The hint to click then stays. */
  private capture(): void {
    if (this.wantsMouse && !document.pointerLockElement) Promise.resolve(this.canvas.requestPointerLock?.()).catch(() => {});
  }
}
