import { Command, InvalidArgumentError, Option } from 'commander';

/** One flag, in the terms of Python's argparse, whose habits Ansible's users have in their scripts. */
export interface Flag<Type = unknown> {
  /** At most one short name, then long ones: '-J', '--ask-vault-password', '--ask-vault-pass'. */
  readonly names: readonly string[];
  /** What its value is called in the help. A flag without one takes no value. */
  readonly value?: string;
  readonly help: string;
  /** The key of a flag that cannot be given with this one. */
  readonly conflicts?: string;
  readonly choices?: readonly string[];
  /** Ansible does not have it. */
  readonly own?: boolean;
  /** Folds one use of the flag into its value. */
  parse(text: string, previous: Type | undefined): Type;
}

/** A flag whose key is the name of a setting overrides it, so parsed flags can be passed as settings. */
export type Flags = Readonly<Record<string, Flag>>;
export type FlagValues<Group extends Flags> = { readonly [Key in keyof Group]?: ReturnType<Group[Key]['parse']> };

const flag = <Type>(usage: string, help: string, parse: Flag<Type>['parse']): Flag<Type> => {
  const [names = '', value] = usage.split(/(?<!,) /);
  return { names: names.split(', '), value, help, parse };
};

// Each takes the flag as its help shows it: '-i, --inventory, --inventory-file SOURCE'.
export const toggle = (usage: string, help: string) => flag(usage, help, () => true);
export const counter = (usage: string, help: string) => flag<number>(usage, help, (_, count = 0) => count + 1);
export const text = (usage: string, help: string) => flag(usage, help, (value) => value);
export const repeated = (usage: string, help: string) =>
  flag<string[]>(usage, help, (value, list = []) => [...list, value]);
export const integer = (usage: string, help: string, least = 0) =>
  flag(usage, help, (value) => {
    if (/^\s*[-+]?\d+\s*$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  });
export const choice = <const Choice extends string>(usage: string, help: string, choices: readonly Choice[]) => ({
  ...flag(usage, help, (value) => {
    const chosen = choices.find((known) => known === value);
    if (chosen === undefined) throw new InvalidArgumentError(`It must be one of ${choices.join(', ')}.`);
    return chosen;
  }),
  choices,
});

/** Marks flags that Ansible does not have. */
export function ownFlags<Group extends Flags>(flags: Group): Group {
  return { ...flags, ...Object.fromEntries(Object.entries(flags).map(([key, spec]) => [key, { ...spec, own: true }])) };
}

class FlagOption extends Option {
  readonly names: readonly string[];

  constructor(
    private readonly key: string,
    { names, value, help, conflicts, choices, own, parse }: Flag,
  ) {
    // Commander knows a flag by its short name and its first long one.
    const usual = names.slice(0, names.findIndex((name) => name.startsWith('--')) + 1 || undefined);
    super(usual.join(', ') + (value ? ` <${value}>` : ''), help);
    this.names = names;
    this.negate = false; // --no-deps is a flag like any other
    this.argChoices = choices && [...choices];
    this.argParser(parse);
    if (own) this.helpGroup('Only in fettle:');
    if (conflicts) this.conflicts(conflicts);
  }

  override attributeName(): string {
    return this.key;
  }
}

/** A commander command that also takes a flag's other names and unambiguous prefixes, and gives an exit code. */
export class Program extends Command {
  exitCode = 0;

  override createCommand(name?: string): Program {
    return new Program(name);
  }

  /** Declares the command's flags and what it does. Positional arguments are declared with `argument`. */
  run<Group extends Flags>(
    flags: Group,
    action: (flags: FlagValues<Group>, operands: string[]) => Promise<number | undefined> | Promise<void>,
  ): this {
    for (const [key, spec] of Object.entries(flags)) this.addOption(new FlagOption(key, spec));
    return this.action(async () => {
      this.#root().exitCode = (await action(this.opts<FlagValues<Group>>(), this.args)) ?? 0;
    });
  }

  /** Command lines for the end of --help, each after what it does. */
  examples(examples: Readonly<Record<string, string>>): this {
    const lines = Object.entries(examples).map(([purpose, command]) => `  # ${purpose}\n  ${command}`);
    return this.addHelpText('after', `\nExamples:\n${lines.join('\n\n')}`);
  }

  override parseOptions(args: string[]) {
    return super.parseOptions(this.commands.length > 0 ? args : this.#normalise(args));
  }

  #root(): Program {
    return this.parent instanceof Program ? this.parent.#root() : this;
  }

  /** Rewrites each flag to the name that commander knows it by, and puts the operands after `--`. */
  #normalise(args: readonly string[]): string[] {
    const words: string[] = [];
    const operands: string[] = [];
    let awaitsValue = false;
    for (const [i, word] of args.entries()) {
      if (awaitsValue && looksLikeFlag(word)) {
        // Else `--skip-tags $EMPTY --check` would run for real.
        this.error(`error: option '${words.at(-1)}' expects a value; write one that starts with "-" after "="`);
      }
      if (word === '--') return [...words, '--', ...operands, ...args.slice(i + 1)];
      if (awaitsValue) words.push(word);
      else if (this.#isOperand(word)) operands.push(word);
      else words.push(...this.#spellOut(word));
      awaitsValue = this.#optionNamed(words.at(-1) ?? '')?.required ?? false;
    }
    return awaitsValue ? words : [...words, '--', ...operands];
  }

  /** To argparse, a word with a space is a flag only if it starts as one does: `-----BEGIN KEY-----` is not. */
  #isOperand(word: string): boolean {
    if (looksLikeFlag(word)) return false;
    const name = word.startsWith('--') ? this.#longName(word.replace(/=.*/s, '')) : word.slice(0, 2);
    return this.#optionNamed(name) === undefined;
  }

  #spellOut(word: string): string[] {
    if (!looksLikeFlag(word.replace(/=.*/s, ''))) return [word];
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (name.startsWith('--')) return [this.#longName(name) + (value === undefined ? '' : `=${value}`)];
    const option = this.#optionNamed(word.slice(0, 2));
    if (!option || word.length === 2) return [word];
    if (!option.required) return [word.slice(0, 2), ...this.#spellOut(`-${word.slice(2)}`)];
    const attached = word.slice(2).replace(/^=/, '');
    return [option.long ? `${option.long}=${attached}` : `${option.short}${attached}`];
  }

  #longName(given: string): string {
    const exact = this.#optionNamed(given);
    if (exact) return exact.long ?? given;
    const matches = this.#allOptions().filter((option) => namesOf(option).some((name) => name.startsWith(given)));
    // A prefix that scripts use with Ansible must not turn ambiguous because fettle has more flags.
    const shared = matches.filter((option) => option.helpGroupHeading === undefined);
    const candidates = (shared.length > 0 ? shared : matches).map((option) => option.long);
    if (candidates.length > 1) this.error(`error: ambiguous option '${given}' could match ${candidates.join(', ')}`);
    return candidates[0] ?? given;
  }

  #optionNamed(name: string): Option | undefined {
    return this.options.find((option) => namesOf(option).includes(name));
  }

  #allOptions(): Option[] {
    return [...this.options, new Option('--help')];
  }
}

export const namesOf = (option: Option): readonly string[] =>
  option instanceof FlagOption ? option.names : [option.short, option.long].filter((name) => name !== undefined);

/** As argparse sees it: a negative number, or anything with a space in it, is a value. */
const looksLikeFlag = (word: string) => /^-[^ ]+$/.test(word) && !/^-\d*\.?\d+$/.test(word);
