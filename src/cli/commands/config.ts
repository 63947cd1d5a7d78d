import { readFileSync, statSync } from 'node:fs';
import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { dumpYaml } from '../../formats/yaml/dump.ts';
import type { Value } from '../../values/value.ts';
import { definitions, effectiveSpecs, sampleEnvironment, sampleFile, sampleVariables } from '../config/definitions.ts';
import { dumpLines, dumpRecords, withoutDefaults } from '../config/dump.ts';
import { KINDS, type Selection, select, withPythonPlugins } from '../config/selection.ts';
import { validate } from '../config/validate.ts';
import { VERBOSITY_FLAGS } from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { choice, type FlagValues, type Program, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';

const COMMON = {
  file: text('-c, --config FILE', 'the ansible.cfg to read'),
  type: choice('-t, --type TYPE', 'the general settings, those of a kind of plugin, or all', ['all', 'base', ...KINDS]),
  ...VERBOSITY_FLAGS,
};
const LIST = { ...COMMON, format: choice('-f, --format FORMAT', 'how to print them', ['yaml', 'json']) };
const DUMP = {
  ...COMMON,
  format: choice('-f, --format FORMAT', 'how to print them', ['display', 'json', 'yaml']),
  onlyChanged: toggle('--only-changed, --changed-only', 'leave out those that have their default'),
};
const INIT = {
  ...COMMON,
  format: choice('-f, --format FORMAT', "a file, environment variables, or a Python plugin's variables", [
    'ini',
    'env',
    'vars',
  ]),
  disabled: toggle('--disabled', 'comment every setting out'),
};
const VALIDATE = { ...COMMON, format: choice('-f, --format FORMAT', 'what to check', ['ini']) };

export default function define(program: Program, io: Io): void {
  const action = (word: string, purpose: string) => program.command(word).description(purpose);
  program.option('-v, --verbose', 'is accepted here, but counts only after the action');
  program.description('Show settings, and where their values come from.').examples({
    'What differs from the defaults, and why': `${program.name()} dump --only-changed -t all`,
    'Start an ansible.cfg': `${program.name()} init --disabled > ansible.cfg`,
  });

  action('list [plugins...]', 'describe settings').run(LIST, async (flags, plugins) => {
    io.display.write(serialise(definitions(await selected(flags, plugins, io)), flags.format));
  });
  action('dump [plugins...]', "show settings' values").run(DUMP, async ({ format = 'display', ...flags }, plugins) => {
    const all = await selected(flags, plugins, io);
    const shown = flags.onlyChanged ? withoutDefaults(all) : all;
    if (format === 'display') io.display.print(dumpLines(shown));
    else io.display.write(serialise(dumpRecords(shown), format));
  });
  action('view', 'print the ansible.cfg in use').run(COMMON, async (flags) => {
    const { file } = (await configure(flags, io)).config;
    if (!file) throw new FettleError({ code: 'no-config', summary: 'there is no ansible.cfg in use' });
    io.display.write(readFileSync(file.path));
  });
  action('init [plugins...]', 'print a configuration with every default').run(INIT, async (flags, plugins) => {
    io.display.write(await sample(flags, plugins, io));
  });
  action('validate', 'look for keys in ansible.cfg that are unknown or have no effect').run(VALIDATE, async (flags) => {
    const problems = validate(await configure(flags, io));
    for (const problem of problems) io.report(problem);
    if (problems.some(({ severity }) => severity === 'error')) return ExitCode.error;
    io.display.print('All configurations seem valid!');
    return ExitCode.ok;
  });
}

async function selected(flags: FlagValues<typeof COMMON>, plugins: string[], io: Io): Promise<Selection> {
  const builtIn = select(await configure(flags, io), flags.type, plugins);
  if (plugins.length === 0) return builtIn;
  // Settings need no vault, so nothing is asked for.
  const settings = { askVaultPass: false, vaultIdentityList: [], vaultPasswordFile: '' };
  const { openProject } = await import('../../index.ts');
  const project = await openProject({ settings, onEvent: io.onEvent });
  if (project.settings.playbookDir) project.addPlaybookFolder(project.settings.playbookDir);
  return withPythonPlugins(builtIn, plugins, project);
}

async function sample({ format, disabled = false, ...flags }: FlagValues<typeof INIT>, plugins: string[], io: Io) {
  const kinds = plugins.length > 0 ? [...(await selected(flags, plugins, io)).kinds.values()] : [];
  const states = kinds.flatMap((listings) => [...listings.values()].flatMap((listing) => [...listing.values()]));
  if (plugins.length > 0 && states.length === 0)
    throw usageError(`found no settings of ${plugins.join(', ')}; name the kind of plugin with -t`);
  if (format === 'vars') {
    if (states.some(({ variables }) => variables)) return sampleVariables(states, disabled);
    throw usageError('--format vars is only for Python plugins, as in: init -t lookup -f vars NAME');
  }
  const specs = plugins.length > 0 ? states.map(({ spec }) => spec) : effectiveSpecs();
  return format === 'env' ? sampleEnvironment(specs, disabled) : sampleFile(specs, disabled);
}

function configure({ file, verbosity }: FlagValues<typeof COMMON>, io: Io) {
  if (file !== undefined) {
    if (!statSync(file, { throwIfNoEntry: false })) throw usageError(`there is no file ${file}`);
    process.env.ANSIBLE_CONFIG = file;
  }
  return io.configure({ verbosity });
}

function serialise(data: Value, format: 'json' | 'yaml' = 'yaml'): string {
  if (format === 'yaml') return dumpYaml(data);
  return `${dumpJson(data, { indent: 4, sortKeys: true })}\n`;
}
