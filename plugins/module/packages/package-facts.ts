import { firstProgram } from 'fettle/internal';
import { defineModule, defineOptions, fromPlain, ModuleFailure, type Value } from 'fettle/plugin';
import { oneOf } from '../shared/specs.ts';
import { INVENTORIES } from './inventories.ts';

const ALIASES: Readonly<Record<string, string>> = {
  dnf: 'rpm',
  dnf5: 'rpm',
  yum: 'rpm',
  zypper: 'rpm',
  openbsd_pkg: 'pkg_info',
  pkg5: 'pkg',
  pkgng: 'pkg',
};

export const options = defineOptions({
  manager: {
    type: 'list',
    elements: 'str',
    default: ['auto'],
    doc: `The package managers to ask: ${Object.keys(INVENTORIES).join(', ')}, or auto for each one that the host has.`,
  },
  strategy: oneOf(['first', 'all'], 'first', 'Stop at the first manager that has packages, or ask them all.'),
});

export default defineModule({
  doc: 'Sets the fact packages to what is installed.',
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run(args, context) {
    const manager = args.manager.map((name) => name.toLowerCase());
    const named = manager.filter((name) => name !== 'auto').map((name) => ALIASES[name] ?? name);
    const unknown = named.filter((name) => !Object.hasOwn(INVENTORIES, name));
    if (unknown.length > 0) throw new ModuleFailure(`Unsupported package managers requested: ${unknown.join(', ')}`);
    const sources = [...new Set([...named, ...(manager.includes('auto') ? Object.keys(INVENTORIES) : [])])];
    const programsOf = (source: string) => [INVENTORIES[source]?.program ?? source];
    const finding = Promise.all(sources.map((source) => firstProgram(context.host, programsOf(source))));
    // Most hosts have apt, so it is asked at once. On any other that fails at once too, and nobody looks.
    const fromApt = sources.includes('apt') ? INVENTORIES.apt?.list(context) : undefined;
    const [programs] = await Promise.all([finding, fromApt?.catch(() => {})]);
    const list = (source: string) => (source === 'apt' ? fromApt : INVENTORIES[source]?.list(context));
    const packages = new Map<string, Value[]>();
    for (const [i, source] of sources.entries()) {
      if (args.strategy === 'first' && packages.size > 0) break;
      if (!programs[i] && named.includes(source)) context.warn(`The host does not have the package manager ${source}.`);
      for (const details of (programs[i] && (await list(source))) || []) {
        packages.set(details.name, [...(packages.get(details.name) ?? []), fromPlain({ ...details, source })]);
      }
    }
    if (packages.size === 0) {
      throw new ModuleFailure(
        `Could not detect a supported package manager from the following list: ${sources.join(', ')}`,
      );
    }
    return { ansible_facts: { packages } };
  },
});
