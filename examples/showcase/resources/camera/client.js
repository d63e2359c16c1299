'use strict';
// Runs on each player's own machine: V switches to a close view from behind, and back.
const { Camera, Key } = kcds.ui;

Key.bind('v', () => Camera.setThirdPerson(Camera.isThirdPerson() ? null : { distance: 2.6, height: 1.6 }), { label: 'camera' });
