// The inspector's log. A resource's errors and warnings leave it when the resource starts afresh.
import type { LogLine, ModelFile } from 'whipcord-client';
import { element, make, setText } from './dom';
import { Tail } from './tail';

const MAX_LINES = 200;
/** What a script host logs about a resource's life. A script's own lines start with `[resource]`, so they can't match. */
const STARTED = /^started (\S+)$/;
const STOPPED = /^stopped (\S+)(?: after an error)?$/;
const FAILED = /^(\S+) failed to start$/;
const OF_RESOURCE = /^\[([^\]]+)\] /;
const RECOVERING = /^\[[^\]]+\] restarting in [\d.]+ s$/;
const NOT_LOADED = /^\[[^\]]+\] (not started: |.*package\.json[:\d]*: )/;

interface Entry {
  item: HTMLElement;
  /** For an error or a warning, the resource or the model that it is about. */
  subject?: string;
  isProblem: boolean;
  /** Whether the run that it came from is over. */
  isPast: boolean;
  isSeen: boolean;
}

export class Log {
  private readonly tail = new Tail(element('log'));
  private entries: Entry[] = [];
  private readonly running = new Set<string>();
  private isOpen = false;

  setOpen(isOpen: boolean): void {
    this.isOpen = isOpen;
    this.entries.forEach((entry) => (entry.isSeen = true));
    this.tail.follow();
    this.count();
  }

  add(line: LogLine): void {
    const { origin, level, text } = line;
    const [started, stopped, failed, own] = [STARTED, STOPPED, FAILED, OF_RESOURCE].map((pattern) => pattern.exec(text)?.[1]);
    const resource = started ?? stopped ?? failed ?? own;
    if (resource === undefined) return this.append(line);

    const subject = `${origin} ${resource}`;
    // A resource that starts twice in a row lost its process, which logs no stop.
    if (started ?? failed) this.remove(subject, (entry) => entry.isPast || this.running.has(subject));
    this.append(line, subject, level === 'Error' && NOT_LOADED.test(text));
    if (started) this.running.add(subject);
    if (stopped ?? failed) {
      this.running.delete(subject);
      this.setPast(subject, true);
    }
    // An automatic restart runs the same code again, so its errors still stand.
    if (RECOVERING.test(text)) this.setPast(subject, false);
  }

  /** Replaces what was said about an earlier version of the model. */
  setModelProblems({ resource, path }: ModelFile, problems: string[]): void {
    const subject = `model ${resource}/${path}`;
    this.remove(subject, () => true);
    for (const problem of problems) this.append({ origin: 'client', level: 'Warn', text: `[${resource}] ${path} ${problem}` }, subject);
  }

  private append({ origin, level, text }: LogLine, subject?: string, isPast = false): void {
    const [item, isProblem] = [make('li', level, make('small', '', origin), text), level === 'Error' || level === 'Warn'];
    // Prints and problems are limited separately, so that a flood of one kind hides none of the other.
    const alike = this.entries.filter((entry) => entry.isProblem === isProblem);
    const dropped = alike.length < MAX_LINES ? undefined : alike[0];
    if (dropped) this.entries.splice(this.entries.indexOf(dropped), 1);
    this.entries.push({ item, subject: isProblem ? subject : undefined, isProblem, isPast, isSeen: this.isOpen });
    this.tail.append(item, dropped?.item);
    this.count();
  }

  private setPast(subject: string, isPast: boolean): void {
    for (const entry of this.entries) if (entry.subject === subject) entry.isPast = isPast;
  }

  private remove(subject: string, isOutdated: (entry: Entry) => boolean): void {
    const outdated = new Set(this.entries.filter((entry) => entry.subject === subject && isOutdated(entry)));
    outdated.forEach(({ item }) => item.remove());
    this.entries = this.entries.filter((entry) => !outdated.has(entry));
    this.count();
  }

  private count(): void {
    const unseen = this.entries.filter(({ isProblem, isSeen }) => isProblem && !isSeen).length;
    setText(element('error-count'), String(unseen));
    element('error-count').hidden = unseen === 0;
  }
}
