// While a command is typed, shows those that fit. Tab completes a command's name, or a player's.
import type { Command } from 'whipcord-client';
import { element, make } from './dom';

const MAX_SHOWN = 8;
const HELP: Command = { name: 'help', help: 'list the commands', args: [] };

const usage = ({ name, args }: Command): string => [`/${name}`, ...args.map((arg) => (arg.optional ? `[${arg.name}]` : `<${arg.name}>`))].join(' ');

interface Suggestion {
  text: string;
  help: string;
  /** The whole line once it is taken. */
  line: string;
}

export class Completion {
  commands: Command[] = [];
  players: string[] = [];

  constructor(private readonly input: HTMLInputElement) {
    for (const event of ['input', 'focus', 'blur']) input.addEventListener(event, () => this.show());
    input.addEventListener('keydown', (event) => {
      const [first] = event.key === 'Tab' ? this.suggestions() : [];
      if (!first) return;
      event.preventDefault();
      this.take(first);
    });
  }

  private take({ line }: Suggestion): void {
    this.input.value = line;
    this.show();
  }

  private show(): void {
    const suggestions = document.activeElement === this.input ? this.suggestions() : [];
    element('completions').replaceChildren(...suggestions.slice(0, MAX_SHOWN).map((suggestion) => {
      const row = make('li', '', make('b', '', suggestion.text), suggestion.help);
      row.onpointerdown = (down) => {
        // The box keeps the focus.
        down.preventDefault();
        this.take(suggestion);
      };
      return row;
    }));
  }

  private suggestions(): Suggestion[] {
    const line = this.input.value;
    if (!line.startsWith('/') || this.commands.length === 0) return [];
    const commands = this.commands.some(({ name }) => name === HELP.name) ? this.commands : [...this.commands, HELP];
    // The mark keeps the last word, which is empty after a space.
    const words = [...(`${line.slice(1)}|`.match(/"[^"]*"?|\S+/g) ?? [])];
    const typed = (words.pop() ?? '').slice(0, -1);
    const fits = (name: string): boolean => name.toLowerCase().startsWith(typed.replace('"', '').toLowerCase());
    if (words.length === 0) {
      const fitting = commands.filter(({ name }) => fits(name)).sort((a, b) => a.name.localeCompare(b.name));
      return fitting.map((command) => ({ text: usage(command), help: command.help, line: `/${command.name} ` }));
    }
    const command = commands.find(({ name }) => name === words[0]?.toLowerCase());
    if (!command) return [];
    const names = command.args[words.length - 1]?.kind === 'player' ? this.players.filter(fits) : [];
    const start = line.slice(0, line.length - typed.length);
    const players = names.map((name) => ({ text: name, help: '', line: `${start}${/\s/.test(name) ? `"${name}"` : name} ` }));
    return [...players, { text: usage(command), help: command.help, line }];
  }
}
