import { readFileSync, statSync } from 'node:fs';
import { ExitCode, FettleError } from '../../values/diagnostic.ts';
import { dumpJson } from '../../values/json.ts';
import type { Value } from '../../values/value.ts';
import { dumpYaml } from '../../values/yaml/dump.ts';
import { definitions, dumpLines, dumpRecords, sampleEnvironment, sampleFile } from '../config/listings.ts';
import { unknownKeys } from '../config/validate.ts';
import { VERBOSITY_FLAGS } from '../flags.ts';
import type { Io } from '../io.ts';
import { choice, type FlagValues, type Program, text, toggle } from '../program.ts';
import { usageError } from '../usage-error.ts';

const COMMON = {
  file: text('-c, --config FILE', 'the ansible.cfg to read'),
  type: text('-t, --type TYPE', "has no effect: plugins' settings are always included"),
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
  format: choice('-f, --format FORMAT', 'a file or environment variables', ['ini', 'env']),
  disabled: toggle('--disabled', 'comment every setting out'),
};

export default function define(program: Program, io: Io): void {
  const action = (word: string, purpose: string) => program.command(word).description(purpose);
  program.option('-v, --verbose', 'is accepted here, but counts only after the action');
  program.description('Show settings, and where their values come from.').examples({
    'What differs from the defaults, and why': `${program.name()} dump --only-changed`,
    'Start an ansible.cfg': `${program.name()} init --disabled > ansible.cfg`,
  });

  action('list', 'describe every setting').run(LIST, async (flags) => {
    io.display.write(serialise(definitions(await configure(flags, io)), flags.format));
  });
  action('dump', 'show the value of every setting').run(DUMP, async ({ format = 'display', ...flags }) => {
    const settings = await configure(flags, io);
    if (format === 'display') io.display.print(dumpLines(settings, flags.onlyChanged));
    else io.display.write(serialise(dumpRecords(settings, flags.onlyChanged), format));
  });
  action('view', 'print the ansible.cfg in use').run(COMMON, async (flags) => {
    const { file } = (await configure(flags, io)).config;
    if (!file) throw new FettleError({ code: 'no-config', summary: 'there is no ansible.cfg in use' });
    io.display.write(readFileSync(file.path));
  });
  action('init', 'print a configuration with every default').run(INIT, async ({ format, disabled = false }) => {
    io.display.write(format === 'env' ? sampleEnvironment(disabled) : sampleFile(disabled));
  });
  action('validate', 'look for keys in ansible.cfg that are not settings').run(COMMON, async (flags) => {
    const problems = unknownKeys(await configure(flags, io));
    for (const problem of problems) io.report({ ...problem, severity: 'error' });
    if (problems.length === 0) io.display.print('All configurations seem valid!');
    return problems.length === 0 ? ExitCode.ok : ExitCode.error;
  });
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
