Object.assign(globalThis, kcds.core, kcds.math, kcds.players, kcds.world, kcds.characters);
globalThis.say = (...values) => console.log(values.map(String).join(' '));
globalThis.attempt = (action) => { try { action(); return 'ok'; } catch (error) { return String(error); } };
globalThis.origin = { x: 0, y: 0, z: 0 };
