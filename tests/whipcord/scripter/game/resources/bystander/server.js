kcds.core.Events.on('menuChoice', (_, id) => console.log('overheard', id));
