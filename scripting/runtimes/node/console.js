// Node's own console, which writes to the server's log.
'use strict';
const { Console } = require('node:console');
const { Writable } = require('node:stream');
const { tell } = require('./host');
const { ToHost } = require('./wire');

const Level = Object.freeze({ debug: 0, info: 1, warn: 2, error: 3 });

function installConsole() {
  /** @type {number} */
  let level = Level.info;
  const log = new Writable({
    decodeStrings: false,
    write(/** @type {string} */ text, _, done) {
      tell(ToHost.log, (writer) => writer.byte(level).text(text.replace(/\n$/, '')));
      done();
    },
  });
  const own = new Console({ stdout: log, ignoreErrors: false, colorMode: false });
  for (const name of /** @type {const} */ (['debug', 'warn', 'error'])) {
    own[name] = (...values) => {
      level = Level[name];
      try {
        own.info(...values);
      } finally {
        level = Level.info;
      }
    };
  }
  Object.assign(console, own);
}

module.exports = { installConsole };
