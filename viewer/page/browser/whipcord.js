// Runs the binary that WHIPCORD names.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const children = [];
process.on('exit', () => children.forEach((child) => child.kill()));

/** Gives its page's `url` and its exit `code`, both as promises. It is stopped when this process ends. */
export function whipcord(...args) {
  const child = spawn(process.env.WHIPCORD, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  children.push(child);
  const code = new Promise((resolve) => child.on('close', resolve));
  const url = new Promise((resolve) => {
    createInterface(child.stdout).on('line', (line) => line.includes('page at ') && resolve(line.split('page at ')[1]));
    code.then(() => resolve(`about:whipcord ${args[0]} ended without a page`));
  });
  return { url, code, interrupt: () => child.kill('SIGINT') };
}
