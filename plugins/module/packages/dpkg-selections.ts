import { defineModule, defineOptions, ModuleFailure, sh } from 'fettle/plugin';
import { DpkgDatabase } from './apt/dpkg.ts';

export const options = defineOptions({
  name: { type: 'str', required: true, doc: 'A package that dpkg has a record of.' },
  selection: {
    type: 'str',
    required: true,
    choices: ['install', 'hold', 'deinstall', 'purge'],
    doc: 'What is wanted for it. Nothing is installed or removed; hold keeps it at its version.',
  },
});

export default defineModule({
  doc: 'Holds a Debian package, or sets its other selection states.',
  options,
  readsAhead: true,
  async read(host, { name, selection }) {
    const record = (await DpkgDatabase.read(host, [name])).find(name);
    if (record && record.selection !== 'unknown') return record.selection;
    throw new ModuleFailure(`Failed to find package '${name}' to perform selection '${selection}'.`);
  },
  decide(before, { name, selection: after }) {
    const steps = before === after ? [] : [sh`printf '%s %s\n' ${name} ${after} | dpkg --set-selections`];
    return { steps, result: { before, after } };
  },
});
