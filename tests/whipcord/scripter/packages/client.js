const { vec3 } = require('gl-matrix');

kcds.ui.Key.bind('v', async () => {
  const { nanoid } = await import('nanoid');
  kcds.ui.Hud.showNotification(`${vec3.length([2, 3, 6])} ${nanoid(9).length}`);
});
