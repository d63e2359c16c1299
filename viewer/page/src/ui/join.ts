// The form for the player's name and the server's password. Both are remembered for the next visit.
import type { Credentials, ServerInfo } from 'whipcord-client';
import { element, setText } from './dom';

export const NOT_ENCRYPTED = 'This link is not encrypted, so others on the network can read what you send.';
const MAX_NAME_CHARACTERS = 32;

export class JoinForm {
  private readonly name = element('join-name', HTMLInputElement);
  private readonly password = element('join-password', HTMLInputElement);
  private readonly storageKey: string;

  constructor(root: URL) {
    this.storageKey = `whipcord/1/join/${root.href}`;
    this.name.oninput = () => this.name.setCustomValidity('');
    setText(element('join-note'), isSecureContext ? '' : NOT_ENCRYPTED);
    try {
      const { name = '', password = '' } = JSON.parse(localStorage.getItem(this.storageKey) ?? '{}') as Partial<Credentials>;
      [this.name.value, this.password.value] = [name, password];
    } catch {
      // Without storage, the form starts empty.
    }
  }

  /** Gives the credentials for a name from the page's address, unless the password has to be asked for. */
  skip(name: string | null, { hasPassword }: ServerInfo): Credentials | undefined {
    if (!name) return undefined;
    this.name.value = name;
    return hasPassword && !this.password.value ? undefined : this.read(hasPassword);
  }

  /** Resolves when the player has filled in the form. */
  ask({ hasPassword }: ServerInfo, problem = ''): Promise<Credentials> {
    element('join-password-field').hidden = !hasPassword;
    this.password.required = hasPassword;
    setText(element('join-problem'), problem);
    // The form has to be showing before it can take the focus.
    setTimeout(() => (this.name.value && hasPassword ? this.password : this.name).focus());
    return new Promise((resolve) => {
      element('join').onsubmit = (event) => {
        event.preventDefault();
        const credentials = this.read(hasPassword);
        const { length } = [...credentials.name];
        this.name.setCustomValidity(length >= 1 && length <= MAX_NAME_CHARACTERS ? '' : `A name has 1 to ${MAX_NAME_CHARACTERS} characters.`);
        if (!this.name.reportValidity()) return;
        this.remember(credentials);
        for (const control of element('join').querySelectorAll<HTMLElement>(':focus')) control.blur();
        resolve(credentials);
      };
    });
  }

  forgetPassword(): void {
    this.password.value = '';
    this.remember(this.read(false));
  }

  private read(hasPassword: boolean): Credentials {
    return { name: this.name.value.trim().replace(/\p{Surrogate}/gu, '\uFFFD'), password: hasPassword ? this.password.value : undefined };
  }

  private remember(credentials: Credentials): void {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(credentials));
    } catch {
      // The player will have to type them again.
    }
  }
}
