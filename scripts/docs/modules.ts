import { readFileSync } from 'node:fs';
import { toPlain } from 'fettle/plugin';
import actions from '../../plugins/action/index.ts';
import modules from '../../plugins/module/index.ts';
import { parseBoolean } from '../../src/values/boolean.ts';

export const RECORDED = new URL('ansible-options.jsonl', import.meta.url);

const CATALOG = { ...modules, ...actions };
export const MODULE_NAMES = Object.keys(CATALOG);

export const qualified = (name) => (name.includes('.') ? name : `ansible.builtin.${name}`);
export const shortName = (name) => name.slice(name.lastIndexOf('.') + 1);

/** Ansible's documentation also lists a task's free-form text, its arbitrary keys, and internal values as options. */
const NOT_OPTIONS = /^(free[-_]form|key_value|_.*)$/;

/** Each built-in module, in the order of their short names. `theirs` is undefined when none has been recorded. */
export async function loadModules() {
  const recorded = readFileSync(RECORDED, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const names = MODULE_NAMES.toSorted((a, b) => (shortName(a) < shortName(b) ? -1 : 1));
  const plugins = [];
  // One at a time: jiti hands out a file that another import is still loading.
  for (const name of names) plugins.push((await CATALOG[name]()).default);
  return [...new Set(plugins)].map((plugin) => {
    const own = names.filter((_, i) => plugins[i] === plugin);
    const rows = recorded.filter(({ module }) => own.map(qualified).includes(module));
    const theirs = rows.filter(({ option }) => option && !NOT_OPTIONS.test(option));
    return { names: own, plugin, specs: plugin.options?.specs, theirs: rows.length > 0 ? theirs : undefined };
  });
}

export const namesOf = (name, { aliases = [] }) => [name, ...aliases];

/** Ansible's names, aliases and choices that the module would refuse as unknown. One without specs takes any. */
export function missingFrom({ specs, theirs = [] }) {
  if (!specs) return [];
  return theirs.flatMap((their) => {
    const specOf = (key) => Object.entries(specs).find(([name, spec]) => namesOf(name, spec).includes(key))?.[1];
    const choices = specOf(their.option)?.choices;
    const refused = choices
      ? (their.choices ?? []).filter((choice) => !choices.some((own) => isSame(own, choice)))
      : [];
    return [
      ...namesOf(their.option, their).filter((name) => !specOf(name)),
      ...refused.map((choice) => `${their.option}=${choice}`),
    ];
  });
}

/** Ansible's documentation writes a value as YAML happened to read it: no or false, 0 or "0", a or [a]. */
export function isSame(own, their) {
  const text = (value) => {
    if (value instanceof Map) return text(toPlain(value));
    if (Array.isArray(value)) return value.map(text).join();
    if (typeof value === 'object' && value !== null) return text(Object.entries(value));
    return String(parseBoolean(value ?? false) ?? (value || false));
  };
  return (text(own) || 'false') === (text(their) || 'false');
}
