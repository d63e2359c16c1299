const { Hud, Key } = kcds.ui;
const tell = (...values) => Hud.showNotification(`got ${values.join(' ')}`);
Key.bind('y', tell);
Key.bind('z', 'down', tell);
