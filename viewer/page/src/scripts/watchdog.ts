import { HOST_ALLOWANCE_MS, type Running } from './messages';

const POLL_MS = 100;
/** How long past its allowance a call is given to be stopped inside the worker, which may have to share a processor. */
const GRACE_MS = 2000;

/** Notices a call that runs past its time limit where the worker can't interrupt it. */
export class Watchdog {
  private timer: ReturnType<typeof setInterval> | undefined;
  private account = 0;
  private leftMs = 0;

  constructor(private readonly onStuck: (account: number) => void) {}

  /** Begins to watch a tick. */
  start(): void {
    this.see({ account: 0, allowedMs: HOST_ALLOWANCE_MS });
    // Polls are counted, not timed, so that a frozen tab or a busy page blames no script.
    this.timer ??= setInterval(() => {
      this.leftMs -= POLL_MS;
      if (this.leftMs < 0) this.onStuck(this.account);
    }, POLL_MS);
  }

  see({ account, allowedMs }: Running): void {
    this.account = account;
    this.leftMs = Math.max(allowedMs, 0) + GRACE_MS;
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
