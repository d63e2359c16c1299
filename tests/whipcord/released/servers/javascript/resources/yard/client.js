// The test writes large.js, which takes several chunks of a sealed file.
const { Events } = kcds.core;
kcds.ui.Hud.showNotification(`the large file has ${require('./large').length} letters`);
Events.on('hello', ({ n }) => Events.toServer('answer', { n: n + 1 }));
