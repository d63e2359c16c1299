// Runs whatever a test gives it, on the server or on a client.
Object.assign(globalThis, kcds.core, kcds.players, kcds.world, kcds.characters, kcds.ui);
// A client's scripts are told of props only if one of them names the class.
globalThis.Prop = kcds.world.Prop;
globalThis.v = (x, y, z = 0) => ({ x, y, z });
const run = (source) => (0, eval)(source);
if (kcds.core.Runtime.isClient) {
  kcds.core.Events.on('run', (source) => kcds.core.Events.toServer('ran', { value: run(source) }));
} else {
  kcds.core.Exports.register('run', run);
}
