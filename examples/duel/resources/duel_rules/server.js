'use strict';
// The rules: /strike swings at the nearest player, the server judges the hit, and three hits win.
const { Chat, Events, Imports } = kcds.core;
const { Player } = kcds.players;
const whip = Imports.get('duel_whip');
const scores = Imports.get('duel_scores');

const HITS_TO_WIN = 3;

Events.on('playerReady', (player) => {
  whip.arm(player);
  player.state.set('hits', 0);
  Chat.sendToPlayer(player, `/strike swings your whip, and ${HITS_TO_WIN} hits win. /top shows the best.`);
});

/** @param {Whipcord.Player} player */
function strike(player) {
  const rival = Player.nearest(player.position, { dimension: player.dimension, except: player });
  if (!whip.strike(player) || !rival) return;
  const toward = rival.position.sub(player.position);
  player.rotation = { z: (Math.atan2(-toward.x, toward.y) * 180) / Math.PI };
  player.lookAt(rival);
}

/** @param {Whipcord.Player} player */
async function showBest(player) {
  /** @type {{ nickname: string, wins: number }[]} */
  const rows = (await scores.best(5)) ?? [];
  Chat.sendToPlayer(player, rows.map((row) => `${row.nickname} ${row.wins}`).join(', ') || 'Nobody has won yet.');
}

Events.fromClient('strike', strike);
Events.on('playerCommand', (player, command) => {
  if (command === 'strike') strike(player);
  if (command === 'top') return showBest(player);
});

Events.on('playerLashHit', async (attacker, victim, { joint, speed }) => {
  const hits = attacker.state.get('hits') + 1;
  Chat.sendToAll(`${attacker.nickname} hits ${victim.nickname} (${joint}, ${Math.round(speed)} m/s)`);
  attacker.state.set('hits', hits % HITS_TO_WIN);
  if (hits < HITS_TO_WIN) return;
  victim.state.set('hits', 0);
  const wins = await scores.addWin(attacker);
  Chat.sendToAll(`${attacker.nickname} wins the duel, and has ${wins} in all`);
});
