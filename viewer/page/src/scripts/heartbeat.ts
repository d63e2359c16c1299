// Tells the page what the worker is running. Plain HTTP has no shared memory, and a worker that hangs can't be asked, so
// each change has to be posted beforehand.
import { HOST_ALLOWANCE_MS, type Running } from './messages';

/** After this many posts in a tick, the host's own work between two calls is no longer reported. */
const EXACT_POSTS = 64;
/** After this many, no resource is named any more, so that calls between resources can't flood the page. */
const NAMED_POSTS = 512;
/** A deadline that has moved by less is not posted. The page's grace covers it. */
const SLACK_MS = 100;

export class Heartbeat {
  /** The host's number for the resource that is running, or 0 for none. */
  account = 0;
  isOutOfMemory = false;
  private serial = 0;
  private deadline = 0;
  private posts = 0;
  private posted = { account: 0, deadline: 0 };

  constructor(
    private readonly now: () => number,
    private readonly post: (running: Running) => void,
  ) {}

  beginTick(): void {
    this.posts = 0;
    this.posted = { account: 0, deadline: this.now() + HOST_ALLOWANCE_MS };
  }

  /** Takes a reading of the host's heartbeat. `serial` changes with each new allowance. */
  beat(serial: number, allowedMs: number, account: number, isOutOfMemory: boolean): void {
    this.account = account;
    this.isOutOfMemory = isOutOfMemory;
    if (serial !== this.serial) {
      this.serial = serial;
      this.deadline = this.now() + allowedMs;
    }
    if (account !== 0) this.show(this.posts < NAMED_POSTS ? account : 0, this.deadline);
    else if (this.posts < EXACT_POSTS) this.show(0, this.now() + HOST_ALLOWANCE_MS);
  }

  private show(account: number, deadline: number): void {
    if (account === this.posted.account && Math.abs(deadline - this.posted.deadline) < SLACK_MS) return;
    // Each resource has a deadline of its own, so an unnamed one is only ever put off.
    if (this.posts > NAMED_POSTS && deadline < this.posted.deadline) return;
    this.posts++;
    this.posted = { account, deadline };
    this.post({ account, allowedMs: deadline - this.now() });
  }
}
