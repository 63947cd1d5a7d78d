import { defineModule, defineOptions, fromPlain, loadYaml, toPlain } from 'fettle/plugin';
import { expect, test } from 'vitest';
import { Options } from '../../src/plugin/options/options.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { cli, scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { runTask } from '../support/module.ts';

const parseOne = (spec, value) => new Options({ x: { doc: '', ...spec } }).parse({ x: value }).x;

test.each([
  ['a number becomes text', { type: 'str' }, 42, '42'],
  ['a boolean becomes text as Python prints it', { type: 'str' }, true, 'True'],
  ['a boolean stands for the choice that means the same', { type: 'str', choices: ['yes', 'no', 'auto'] }, false, 'no'],
  ['a word becomes a boolean', { type: 'bool' }, 'On', true],
  ['whole text becomes an integer', { type: 'int' }, ' 1_000.0 ', 1000],
  ['text becomes a float', { type: 'float' }, '1e-1', 0.1],
  ['text is split at commas', { type: 'list', elements: 'int' }, '1,2', [1, 2]],
  ['a number becomes a list of its text', { type: 'list' }, 7, ['7']],
  ['a size counts in powers of 1024', { type: 'bytes' }, '1.5 KB', 1536],
  ['a mapping becomes JSON', { type: 'json' }, { a: [1] }, '{"a": [1]}'],
  ['null takes the default', { type: 'int', default: 3 }, null, 3],
  ['an unsupported option may have its default', { type: 'bool', default: false, unsupported: 'no' }, 'no', false],
])('%s', (_, spec, value, parsed) => {
  expect(parseOne(spec, value)).toEqual(parsed);
});

test('null satisfies a required text option only where that is asked for', () => {
  const required = new Options({ x: { type: 'str', required: true, doc: '' } });
  const problems = (acceptsNull) => required.validate(fromPlain({ x: null }), { acceptsNull }).problems.length;
  expect([problems(true), problems(false)]).toEqual([0, 1]);
});

test.each([
  ['JSON', '{"a": "1", "b": "x y"}'],
  ['a Python literal', "{'a': '1', 'b': 'x y'}"],
  ['pairs', 'a=1, b="x y"'],
])('a dict may be written as %s', (_, text) => {
  expect(toPlain(parseOne({ type: 'dict' }, text))).toEqual({ a: '1', b: 'x y' });
});

const options = defineOptions(
  {
    path: { type: 'path', required: true, aliases: ['dest'], doc: '' },
    state: { type: 'str', choices: ['present', 'absent'], default: 'present', doc: '' },
    count: { type: 'int', doc: '' },
    size: { type: 'bytes', doc: '' },
    pin: { type: 'int', secret: true, doc: '' },
    user: { type: 'str', doc: '' },
    legacy: { type: 'bool', unsupported: 'it is gone', doc: '' },
    ports: { type: 'list', elements: 'dict', options: { number: { type: 'int', required: true, doc: '' } }, doc: '' },
  },
  {
    mutuallyExclusive: [['count', 'size']],
    requiredBy: { pin: ['user'] },
    requiredIf: [['state', 'absent', ['count']]],
  },
);

const load = (text) => loadYaml({ path: 'task.yml', text });

test.each([
  ['path: a\ncuont: 1', 'unknown-option', 'cuont', 'did you mean "count"?'],
  ['dest: a\nstate: presnt', 'invalid-choice', 'presnt', 'did you mean "present"?'],
  ['path: a\ncount: 1.5', 'invalid-option', '1.5', undefined],
  ['path: a\nsize: 1Mb', 'invalid-option', '1Mb', undefined],
  ['path: a\ncount: 1\nsize: 22', 'option-rule', '22', undefined],
  ['path: a\nstate: absent', 'option-rule', 'absent', undefined],
  ['path: a\npin: 1', 'option-rule', '1', undefined],
  ['path: a\nlegacy: true', 'unsupported-option', 'true', undefined],
  ['path: a\nports: [{number: many}]', 'invalid-option', 'many', undefined],
])('%j is refused at its place', (text, code, written, hint) => {
  const [problem, ...others] = options.validate(load(text)).problems;
  expect([problem.code, text.slice(problem.span.start, problem.span.end), problem.hint, others]).toEqual([
    code,
    written,
    hint,
    [],
  ]);
});

test('names can be checked without values', () => {
  const codes = (args) => options.checkNames(fromPlain(args)).map(({ code }) => code);
  expect(codes({ dest: 1, count: 'not yet rendered' })).toEqual([]);
  expect(codes({ colour: 1 })).toEqual(['unknown-option', 'missing-option']);
});

test('a secret is registered, and kept out of the complaint about it', () => {
  const secrets = new Secrets();
  const { problems } = options.validate(fromPlain({ path: 'a', user: 'u', pin: 'hunter22' }), { secrets });
  expect(problems.map(({ summary }) => summary.includes('hunter22'))).toEqual([false]);
  expect([...secrets.known]).toEqual(['hunter22']);
});

test.each([
  ['~/$APP/${APP}/$UNSET', '/home/me/web/web/$UNSET'],
  ['~root/x', '/root/x'],
  ['~nobody-here/x', '~nobody-here/x'],
  ['~$(id)/x', '~$(id)/x'],
])('the path %s is %s on the host', async (path, expanded) => {
  const echo = defineModule({ doc: '', options, run: async (args) => ({ path: args.path }) });
  const host = localHost({ env: { HOME: '/home/me' }, environment: { APP: 'web' } });
  expect((await runTask(echo, { path }, { host })).path).toBe(expanded);
});

test('a built-in module runs without loading ajv', async () => {
  const report = "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')))";
  const cwd = scratch({ 'report.cjs': report });
  const env = { NODE_OPTIONS: `--require ${cwd}/report.cjs` };
  const { rc, stderr } = await cli(['fettle', 'localhost', '-m', 'stat', '-a', 'path=.'], { cwd, env });
  expect([rc, stderr.includes('/validators/'), stderr.includes('/ajv/')]).toEqual([0, true, false]);
});
