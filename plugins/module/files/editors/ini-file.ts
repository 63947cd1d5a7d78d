import {
  eachLine,
  escapeRegExp,
  firstLine,
  insertLines,
  type Line,
  lastLine,
  lineAt,
  registeredDiff,
  replaceLines,
  withLineEnd,
} from 'fettle/internal';
import {
  type ArgsOf,
  backupOption,
  defineModule,
  defineOptions,
  fileOptions,
  type HostFile,
  ModuleFailure,
  planWrite,
  removeLines,
} from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import { type Edit, openDocument, readForEdit, textDiff } from './document.ts';

const valueOptions = {
  value: { type: 'str', doc: 'The value of the option.' },
  values: { type: 'list', elements: 'str', doc: 'Several values, each on a line of its own.' },
} as const;
const valueRules = { mutuallyExclusive: [['value', 'values']] } as const;

const options = defineOptions(
  {
    path: { type: 'path', required: true, aliases: ['dest'], doc: 'The file to edit.' },
    section: { type: 'str', doc: 'The section. Without it, the lines before the first section.' },
    section_has_values: {
      type: 'list',
      elements: 'dict',
      options: { option: { type: 'str', required: true, doc: 'An option that it must have.' }, ...valueOptions },
      rules: valueRules,
      doc: 'Among sections of the same name, take the first that has these options.',
    },
    option: { type: 'str', doc: 'The option. Without it, the section itself is added or removed.' },
    ...valueOptions,
    state: { type: 'str', choices: ['absent', 'present'], default: 'present', doc: 'Whether it should be there.' },
    exclusive: { type: 'bool', default: true, doc: 'Replace or remove the other values of the option too.' },
    no_extra_spaces: { type: 'bool', default: false, doc: 'Write `a=b` instead of `a = b`.' },
    ignore_spaces: { type: 'bool', default: false, doc: 'Leave a line that differs only in the spaces around `=`.' },
    allow_no_value: { type: 'bool', default: false, doc: 'Allow an option without `=` and a value.' },
    modify_inactive_option: { type: 'bool', default: true, doc: 'Reuse a line on which the option is commented out.' },
    create: { type: 'bool', default: true, doc: 'Create the file and its parents if it is missing.' },
    follow: { type: 'bool', default: false, doc: 'Write through a link at `path` instead of replacing it.' },
    ...backupOption,
    ...fileOptions,
  },
  valueRules,
);
type Args = ArgsOf<typeof options>;

const valuesOf = ({ value, values = [] }: { value?: string; values?: string[] }) => [
  ...new Set(value === undefined ? values : [value]),
];

/** Reads a line that sets the option, or would if it were not commented out. */
function settingReader(option: string): (line: string) => { value: string; isActive: boolean } | undefined {
  const pattern = new RegExp(
    `^[ \\t]*([#;]?)[ \\t]*${escapeRegExp(option)}[ \\t]*(?:=|(?=\\r?\\n?$))[ \\t]*([^\\n]*?)\\r?\\n?$`,
  );
  return (line) => {
    const [, comment, value] = pattern.exec(line) ?? [];
    return value === undefined ? undefined : { value, isActive: !comment };
  };
}

function settingLine(option: string, value: string | undefined, { no_extra_spaces }: Args): string {
  return value === undefined ? `${option}\n` : `${option}${no_extra_spaces ? '=' : ' = '}${value}\n`;
}

/** The range of each section with its heading. The first is what stands before any heading. */
function* sectionsOf(text: string): Generator<[start: number, end: number]> {
  let start = 0;
  for (const { index } of text.matchAll(/(?<![^\n])\[/g)) {
    yield [start, index];
    start = index;
  }
  yield [start, text.length];
}

function findSection(text: string, { section, section_has_values = [] }: Args): [number, number] | undefined {
  const heading = new RegExp(`^\\[\\s*${escapeRegExp(section?.trim() ?? '')}\\s*]`);
  const hasValues = (body: string) =>
    section_has_values.every((condition) => {
      const [allowed, read] = [valuesOf(condition), settingReader(condition.option)];
      return firstLine(body, (line) => {
        const setting = read(line);
        return setting !== undefined && (allowed.length === 0 || allowed.includes(setting.value));
      });
    });
  for (const range of sectionsOf(text)) {
    const body = text.slice(...range);
    if (!section) return hasValues(body) ? range : undefined;
    if (heading.test(lineAt(body, 0)?.text ?? '') && hasValues(body)) return range;
  }
  return undefined;
}

/** Lines that already have a wanted value keep their places; with `exclusive`, the option's other lines are reused. */
function withOption(section: string, option: string, args: Args): Edit {
  const read = settingReader(option);
  const replacements: [Line, string][] = [];
  const pending: (string | undefined)[] = valuesOf(args).length > 0 ? valuesOf(args) : [undefined];
  const rewrite = (at: Line, value: string | undefined) => {
    const old = read(at.text);
    const line = settingLine(option, value === '' && args.allow_no_value ? undefined : value, args);
    const isAlike = args.ignore_spaces && old?.isActive && old.value === (value ?? '');
    if (!isAlike && at.text !== line.replace(/\n$/, '\r\n')) replacements.push([at, line]);
  };

  const others: Line[] = [];
  for (const at of eachLine(section)) {
    const setting = read(at.text);
    if (!setting || !(setting.isActive || args.modify_inactive_option)) continue;
    const wanted = pending.findIndex((value) => value === undefined || value === setting.value);
    if (wanted < 0) others.push(at);
    else rewrite(at, pending.splice(wanted, 1)[0]);
  }
  // As in Ansible, allow_no_value turns exclusive off.
  for (const at of args.exclusive && !args.allow_no_value ? others : []) {
    if (pending.length > 0) rewrite(at, pending.shift());
    else replacements.push([at, '']);
  }
  const text = replaceLines(
    section,
    replacements.sort(([a], [b]) => a.start - b.start),
  );
  if (pending.length === 0) return { text, message: 'option changed' };
  const end = lastLine(text, (line) => !/^[ \t]*([#;]|\r?\n?$)/.test(line))?.end ?? 0;
  const added = pending.map((value) => settingLine(option, value, args)).join('');
  return { text: insertLines(text, end, added), message: 'option added' };
}

function withoutOption(section: string, option: string, args: Args): Edit {
  const read = settingReader(option);
  const goes = (line: string) => {
    const setting = read(line);
    return setting?.isActive === true && (args.exclusive || valuesOf(args).includes(setting.value));
  };
  return { text: removeLines(section, goes), message: 'option changed' };
}

function newSection(args: Args): Edit {
  const { option, section_has_values = [] } = args;
  const linesFor = (name: string, values: readonly string[]) => {
    const bare = args.allow_no_value ? [settingLine(name, undefined, args)] : [];
    return values.length > 0 ? [...new Set(values)].map((value) => settingLine(name, value, args)) : bare;
  };
  const required = section_has_values.filter((condition) => condition.option !== option);
  const alsoOwn = args.exclusive ? [] : section_has_values.filter((condition) => condition.option === option);
  const own = option ? linesFor(option, [args, ...alsoOwn].flatMap(valuesOf)) : [];
  const heading = args.section ? [`[${args.section}]\n`] : [];
  return {
    text: [
      ...heading,
      ...required.flatMap((condition) => linesFor(condition.option, valuesOf(condition))),
      ...own,
    ].join(''),
    message: own.length > 0 ? 'section and option added' : 'only section added',
  };
}

function editIni(original: string, args: Args): Edit {
  const { option, state } = args;
  // Ansible starts a new file with a blank line, and ends a last line even if there is nothing else to do.
  const text = withLineEnd(original);
  const range = findSection(text, args);
  const [start, end] = range ?? (args.section ? [text.length, text.length] : [0, 0]);
  const section = text.slice(start, end);
  let edited: Edit = { text: section, message: 'OK' };
  if (state === 'absent')
    edited = option ? withoutOption(section, option, args) : { text: '', message: 'section removed' };
  else if (!range) edited = newSection(args);
  else if (option) edited = withOption(section, option, args);
  if (edited.text === section) return { text: original && text, message: 'OK' };
  return { text: text.slice(0, start) + edited.text + text.slice(end), message: edited.message };
}

/** The link itself, to be replaced by a file like the one that it leads to. */
const asLink = (file: HostFile): HostFile =>
  file.link ? { ...file, realPath: file.path, ancestor: undefined, link: file.status ? file.link : undefined } : file;

export default defineModule({
  doc: 'Sets or removes one option or section of an INI file.',
  options,
  readsAhead: true,
  isApartFromLogins,
  read: (host, args, context) => readForEdit(host, args, context),
  decide(file, args) {
    if (args.state === 'present' && !args.allow_no_value && valuesOf(args).length === 0) {
      throw new ModuleFailure("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.");
    }
    if (!file.status && !args.create) throw new ModuleFailure(`Destination ${file.path} does not exist!`, { rc: 257 });
    const document = openDocument(file, {});
    const { text, message } = editIni(document.text, args);
    const isEdited = text !== document.text;
    const diff = textDiff(document, text);
    const result = { msg: message, path: file.path, diff: registeredDiff(diff) };
    if (!file.status && !isEdited) return { steps: [], result };
    const plan = planWrite(isEdited && !args.follow ? asLink(file) : file, document.save(text), {
      ...args,
      createParents: true,
    });
    return { ...plan, result: { ...plan.result, ...result }, diff };
  },
});
