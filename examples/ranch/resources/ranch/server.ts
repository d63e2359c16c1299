// The ranch: herd the cattle into the pen against the clock. This file connects players and commands to the rules.
import { HERDS, clearBest, describeBest } from './best.ts';
import { letGo, throwLasso } from './lasso.ts';
import { arrive, finish, leave, offerRounds, phase, start } from './round.ts';
import { bell } from './scenery.ts';
import { arm, crack } from './whip.ts';

const { Chat, Commands, Events } = kcds.core;

const HATS = ['#ff8270', '#70b0ff', '#f5d040', '#c898ff', '#40dcc0', '#ffa850', '#ff98cc', '#f4f0e6'];

Events.on('playerReady', (player) => {
  const hat = HATS[player.id % HATS.length];
  player.setAppearance({ hat });
  player.setNameplateColor(hat);
  arm(player);
  arrive(player);
});

Events.on('playerDisconnect', (player) => {
  letGo(player);
  leave(player);
});

Events.fromClient('crack', crack);
Events.fromClient('lasso', (player) => phase === 'herding' && throwLasso(player));
Events.on('menuChoice', (player, _menu, index) => (HERDS[index] ? start(HERDS[index]) : kcds.ui.Hud.set(player, 'menu', null)));
kcds.world.World.addInteraction({ entity: bell, text: 'choose a round', radius: 2.5 }, offerRounds);

/** A command's player is `null` on the console. */
function answer(player: Whipcord.Player | null, text: string): void {
  if (player) Chat.sendToPlayer(player, text);
  else console.log(text);
}

Commands.register('best', { help: 'Lists the best times.' }, async (player) => {
  for (const line of await describeBest()) answer(player, line);
});

Commands.register('endround', { help: 'Ends the round now.', permission: 'ranch.manage' }, (player) => {
  if (phase === 'herding') finish('The owner ended the round');
  else answer(player, 'No round is running.');
});

Commands.register('clearbest', { help: 'Forgets the best times.', permission: 'ranch.manage' }, async (player) => {
  await clearBest();
  answer(player, 'The best times are cleared.');
});
