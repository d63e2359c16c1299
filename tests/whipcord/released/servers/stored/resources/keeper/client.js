kcds.ui.Hud.showNotification('read from a sealed file');
