import { isDict, isList, type Value } from './value.ts';

/** Shorter strings would mask ordinary words. */
export const SHORTEST_SECRET = 6;

export const PASSWORD_VARIABLES: ReadonlySet<Value> = new Set([
  ...['ansible_password', 'ansible_ssh_pass', 'ansible_ssh_password'],
  ...['ansible_become_password', 'ansible_become_pass', 'ansible_sudo_pass', 'ansible_su_pass', 'ansible_doas_pass'],
  ...['ansible_private_key', 'ansible_ssh_private_key'],
  ...['ansible_private_key_passphrase', 'ansible_ssh_private_key_passphrase'],
]);

/** The strings of one run that must stay out of its output. Whoever obtains a secret adds it here. */
export class Secrets {
  readonly #known = new Set<string>();

  /** Only ever grows, so its size tells whether a matcher built from it is current. */
  get known(): ReadonlySet<string> {
    return this.#known;
  }

  add(value: Value): void {
    if (typeof value === 'string') {
      if (value.length >= SHORTEST_SECRET) this.#known.add(value);
    } else if (isList(value) || isDict(value)) {
      for (const item of value.values()) this.add(item);
    }
  }
}
