import { dirname, resolve } from 'node:path';
import { ExitCode, FettleError, type Problem, type Report, type Span } from '../diagnostics/diagnostic.ts';
import type { IniFile } from '../formats/ini.ts';
import { type Environment, expandPath } from '../machine/expand-path.ts';
import { parseBoolean } from '../values/boolean.ts';
import { type SettingSource, type SettingValue, splitKey } from './table/spec.ts';

export type Origin =
  | { readonly from: 'flag' | 'default' }
  | { readonly from: 'env'; readonly variable: string }
  | { readonly from: 'file'; readonly key: string; readonly span: Span };

export interface Resolved {
  readonly value: SettingValue;
  readonly origin: Origin;
}

const SEPARATORS = { list: ',', pathlist: ',', pathspec: ':' };

/** The environment and the ansible.cfg of one run. Plugins read their own settings from it. */
export class Config {
  /** Where each row of the settings table got its value, by property. */
  readonly origins = new Map<string, Origin>();
  /** What `{home}` stands for in defaults. */
  home = '';

  constructor(
    readonly env: Environment,
    readonly cwd: string,
    private readonly report: Report,
    /** The ansible.cfg in use. */
    readonly file?: { readonly path: string; readonly ini: IniFile },
    /** Ends the programs that are run on the controller. */
    readonly signal?: AbortSignal,
  ) {}

  /** Any setting: `read({ type: 'int', default: 5, env: ['MY_LIMIT'], ini: ['my_plugin.limit'] })`. */
  read<const Source extends SettingSource>(source: Source): SettingValue<Source> {
    return this.resolve(source).value as SettingValue<Source>;
  }

  /** The environment beats the file, which beats the default. */
  resolve(source: SettingSource): Resolved {
    const written = this.#fromEnvironment(source) ?? this.#fromFile(source);
    const value = written && this.#parse(source, written.text, written.origin);
    if (written && value !== undefined) return { value, origin: written.origin };
    return { value: this.#default(source), origin: { from: 'default' } };
  }

  /** A path that the user gave, made absolute. */
  path(text: string, base = this.cwd): string {
    return resolve(base, expandPath(text.replaceAll('{{CWD}}', this.cwd), this.env));
  }

  #fromEnvironment({ env = [] }: SettingSource): { text: string; origin: Origin } | undefined {
    const variable = env.findLast((name) => this.env[name] !== undefined);
    return variable === undefined ? undefined : { text: this.env[variable] ?? '', origin: { from: 'env', variable } };
  }

  #fromFile({ ini = [] }: SettingSource): { text: string; origin: Origin } | undefined {
    if (!this.file) return undefined;
    for (const key of ini.toReversed()) {
      const entry = this.file.ini.get(splitKey(key).section, splitKey(key).key);
      if (entry) return { text: entry.value ?? '', origin: { from: 'file', key, span: entry.span } };
    }
    return undefined;
  }

  #default({ type, default: value }: SettingSource): SettingValue {
    if (!type.startsWith('path')) return value;
    const place = (path: string) => this.path(path.replace('{home}', () => this.home));
    return typeof value === 'string' ? place(value) : typeof value === 'object' ? value.map(place) : value;
  }

  /** Undefined when the text is empty and the type has no empty value. */
  #parse({ type, choices }: SettingSource, written: string, origin: Origin): SettingValue {
    const base = origin.from === 'file' ? dirname(origin.span.file.path) : this.cwd;
    if (type === 'list' || type === 'pathlist' || type === 'pathspec') {
      const items = written.split(SEPARATORS[type]).map((item) => unquote(item.trim()));
      return items.filter(Boolean).map((item) => (type === 'list' ? item : this.path(item, base)));
    }
    const text = origin.from === 'file' ? unquote(written) : written;
    if (type === 'str' && !choices) return text;
    if (text === '') return undefined;
    if (type === 'path') return this.path(text, base);
    if (type === 'bool') return parseBoolean(text) ?? this.#takeForFalse(text, origin);
    if (type === 'int') return /^\s*[-+]?\d+(\.0*)?\s*$/.test(text) ? Number(text) : refuse(origin, text, 'an integer');
    return choices?.includes(text) ? text : refuse(origin, text, `one of ${choices?.join(', ')}`);
  }

  /** Ansible quirk: every word that it does not know means false, also `True # why`. */
  #takeForFalse(text: string, origin: Origin): false {
    const problem = badValue(origin, text, 'true or false');
    const meansFalse = parseBoolean(text.replace(/\s*#.*/, '')) === false;
    if (!meansFalse) {
      this.report({ ...problem, severity: 'warning', summary: `${problem.summary}; taking it for false` });
    }
    return false;
  }
}

const unquote = (text: string) => /^(["'])(.*)\1$/s.exec(text)?.[2] ?? text;

function badValue(origin: Origin, text: string, expected: string): Problem {
  const name = origin.from === 'env' ? origin.variable : origin.from === 'file' ? origin.key : 'the setting';
  return {
    code: 'bad-setting',
    summary: `${name} must be ${expected}, not "${text}"`,
    span: origin.from === 'file' ? origin.span : undefined,
    hint: /\s#/.test(text) ? 'a comment after a value starts with ";"' : undefined,
  };
}

function refuse(origin: Origin, text: string, expected: string): never {
  throw new FettleError(badValue(origin, text, expected), ExitCode.badOptions);
}
