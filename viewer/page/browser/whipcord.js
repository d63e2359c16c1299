// Runs the binary that WHIPCORD names.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { PATIENCE_MS } from './chromium.js';

const children = [];
process.on('exit', () => children.forEach((child) => child.kill() && child.kill('SIGCONT')));

/**
 * Gives its bridge's `url`, a server's `address` and `link`, and its exit `code`, all as promises. `lines` has what it
 * has printed, `expect` waits for one, and `enter` types into its console. It is stopped when this process ends.
 */
export function whipcord(...args) {
  const child = spawn(process.env.WHIPCORD, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  children.push(child);
  const code = new Promise((resolve) => child.on('close', resolve));
  const [output, lines] = [createInterface(child.stdout), []];
  output.on('line', (line) => lines.push(line));
  const wordAfter = (text) => new Promise((resolve) => {
    output.on('line', (line) => line.includes(text) && resolve(line.split(text)[1].split(' ')[0]));
    code.then(() => resolve(`about:whipcord ${args[0]} ended without printing '${text}'`));
  });
  return {
    url: wordAfter('page at '),
    address: wordAfter('listening on '),
    link: wordAfter('play at '),
    code,
    lines,
    expect: (pattern) => new Promise((resolve, reject) => {
      const look = () => lines.some((line) => pattern.test(line)) && resolve();
      output.on('line', look);
      look();
      setTimeout(() => reject(new Error(`never printed: ${pattern}`)), PATIENCE_MS);
    }),
    enter: (line) => child.stdin.write(`${line}\n`),
    signal: (name) => child.kill(name),
  };
}

/** Serves a folder to browsers, on a free port unless the arguments give one. */
export const serveWeb = (folder, ...args) => whipcord('serve', folder, '--web', ...(args.includes('--port') ? [] : ['--port', '0']), ...args);

/** The identities that a server has seen this name join with, in order. */
export const identitiesOf = (server, name) => server.lines.flatMap((line) => line.match(`${name} \\(id \\d+\\) joined from \\S+ as ([0-9a-f]{64})`)?.[1] ?? []);

/** The players in the last frame that `join --json` has printed. */
export const playersSeenBy = (native) => JSON.parse(native.lines.findLast((line) => line.includes('"frame"')) ?? '{}').players ?? [];
