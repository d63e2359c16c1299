// What the server and the client scripts agree on.

export type Phase = 'lobby' | 'ready' | 'herding' | 'over';

/** Both sides play the crack with these options, so the server's does not restart the one that a client has begun. */
export const CRACK = { upperBody: true, loop: false, hold: false, fade: 0.08 };
/** From the key press to the crack. */
export const WIND_UP_MS = 380;
/** The shortest time between two cracks. */
export const RECOVERY_MS = 750;

/** The place on the ground under the crack. */
export const tipOf = (player: Whipcord.Player): Whipcord.Vector3 => player.position.add(player.forward.mul(3.2));
