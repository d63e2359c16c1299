/** Runs code in the arena's server script. */
exports.onServer = (source) => kcds.core.Exports.get('arena', 'run')(source);

/** Runs code in the arena's script on this client, and gives its value. */
exports.onClient = async (t, client, source) => {
  let result;
  kcds.core.Events.onceFromClient('ran', (_, { value }) => (result = value));
  client.player.emit('run', source);
  await t.advance(0.3);
  return result;
};

exports.v = (x, y, z = 0) => ({ x, y, z });
