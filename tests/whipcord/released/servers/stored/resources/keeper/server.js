const { Events, Storage } = kcds.core;

async function save() {
  await Storage.set('best', { name: 'Zoë', laps: [1.5, null, true] });
  await Storage.set('visits', 3);
  await Storage.set('鞭', 'whip');
  console.log('saved');
}

async function show() {
  const entries = [];
  for (const key of await Storage.keys()) entries.push([key, await Storage.get(key)]);
  console.log('holds', JSON.stringify(entries));
}

Events.on('consoleCommand', (command) => (command === 'save' ? save() : show()));
Events.on('playerReady', (player) => console.log(player.nickname, 'is', player.identity));
