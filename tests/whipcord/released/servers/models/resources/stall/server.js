// Nothing can interrupt this match, so the server has to replace the script process.
kcds.core.Events.on('consoleCommand', () => /^(a+)+$/.test(`${'a'.repeat(60)}!`));
