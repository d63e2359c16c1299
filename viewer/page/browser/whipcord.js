// Runs the binary that WHIPCORD names.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const children = [];
process.on('exit', () => children.forEach((child) => child.kill() && child.kill('SIGCONT')));

/** Gives its page's `url`, a server's `address` and its exit `code`, all as promises. It is stopped when this process ends. */
export function whipcord(...args) {
  const child = spawn(process.env.WHIPCORD, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  children.push(child);
  const code = new Promise((resolve) => child.on('close', resolve));
  const lines = createInterface(child.stdout);
  const wordAfter = (text) => new Promise((resolve) => {
    lines.on('line', (line) => line.includes(text) && resolve(line.split(text)[1].split(' ')[0]));
    code.then(() => resolve(`about:whipcord ${args[0]} ended without printing '${text}'`));
  });
  return { url: wordAfter('page at '), address: wordAfter('listening on '), code, signal: (name) => child.kill(name) };
}
