// The lasso. It catches one beast, which then follows its herder.
import { type Beast, freeNear, graze, loose, moo } from './herd.ts';

const { Hud } = kcds.ui;

const THROW_METRES = 9;
/** Leading is slower than running, in m/s. */
const LEADING_SPEED = 3.2;

const catches = new Map<Whipcord.Player, Beast>();

/** Lets go of whatever the player has caught, and says whether they had anything. */
export function letGo(player: Whipcord.Player): boolean {
  const beast = catches.get(player);
  if (!beast) return false;
  catches.delete(player);
  beast.isRoped = false;
  beast.arrow?.showOnlyTo(null);
  if (loose.has(beast.npc)) graze(beast);
  player.setLeadRope(null);
  player.maxSpeed = null;
  Hud.set(player, 'lasso', null);
  return true;
}

export function throwLasso(player: Whipcord.Player): void {
  if (letGo(player)) return;
  // The search is round a point ahead, so it favours what the player faces. A bull there comes first.
  const aim = player.position.add(player.forward.mul(THROW_METRES / 3));
  const inReach = freeNear(aim, (2 * THROW_METRES) / 3);
  const beast = inReach.find(({ isBull }) => isBull) ?? inReach[0];
  kcds.world.Audio.playFrom('swish', player);
  if (!beast) return void Hud.showBanner('Too far to lasso', 1000, player);

  catches.set(player, beast);
  beast.isRoped = true;
  beast.arrow?.showOnlyTo([]);
  beast.herder = player;
  beast.npc.follow(player, { speed: LEADING_SPEED + 0.6, radius: 2 });
  moo(beast);
  player.setLeadRope(beast.npc, { from: 'left', to: 'Neck', length: 3.5 });
  player.maxSpeed = LEADING_SPEED;
  Hud.set(player, 'lasso', { anchor: 'top', text: 'Caught! Lead it through the gate.' });
}
