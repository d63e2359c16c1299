// The test writes stream/figure.glb, which has the clip.
kcds.core.Events.on('playerReady', (player) => console.log('plays', player.playAnimation('Raise', { loop: true })));
setTimeout(() => console.log('open'), 1);
