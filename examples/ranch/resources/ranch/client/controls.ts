// The keys and the camera. This runs on each player's machine.
import { CRACK, RECOVERY_MS, WIND_UP_MS, type Phase, tipOf } from '../shared.ts';

const { Events } = kcds.core;
const { Camera, Key } = kcds.ui;
const { Vfx, World } = kcds.world;

let nextCrack = 0;

/** The swing starts here at once. The server hears of it later, and decides what it does. */
function crack(): void {
  if (performance.now() < nextCrack) return;
  nextCrack = performance.now() + RECOVERY_MS;
  kcds.players.LocalPlayer.playAnimation('crack', CRACK);
  Events.toServer('crack');
  setTimeout(() => {
    Camera.shake({ angle: 0.4, duration: 0.15 });
    Vfx.burst('dust', tipOf(kcds.players.LocalPlayer));
  }, WIND_UP_MS);
}

Key.bind('mouse1', crack, { label: 'whip' });
Key.bind('f', () => Events.toServer('lasso'), { label: 'lasso' });

const aimDuring = (phase: Phase): void => Camera.setAiming(phase === 'ready' || phase === 'herding');

Camera.setThirdPerson({ distance: 7.5, height: 1.9 });
aimDuring(World.state.get('phase'));
World.state.onChange('phase', aimDuring);
