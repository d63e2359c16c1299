'use strict';
// Runs on each player's own machine: V switches to a close view from behind, and back.
const { Camera, Hud, Key } = kcds.ui;

Key.bind('v', () => Camera.setThirdPerson(Camera.isThirdPerson() ? null : { distance: 2.6, height: 1.6 }));
Hud.showNotification('V switches the camera. 1, 2 and 3 give you a whip, a rope and a chain.');
