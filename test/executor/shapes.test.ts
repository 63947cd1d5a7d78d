import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FettleError } from '../../src/diagnostics/diagnostic.ts';
import { ALLOWED } from '../../src/playbook/keywords.ts';
import { play } from './support.ts';

/** Set FUZZ_RUNS for a longer search. */
const numRuns = Number(process.env.FUZZ_RUNS ?? 300);

// Nothing here waits or reaches a host.
const SLOW = ['delay', 'retries', 'until', 'pause', 'gather_facts', 'debugger'];
const keyword = (...kinds) =>
  fc.constantFrom(...kinds.flatMap((kind) => [...ALLOWED[kind]]).filter((key) => !SLOW.includes(key)));
const ACTIONS = `debug set_fact assert fail meta add_host group_by set_stats include_vars validate_argument_spec
  include include_tasks import_tasks include_role import_role`.split(/\s+/);
const OPTIONS = `msg var that name file dir key data apply role module args tasks_from groups argument_spec options type
  loop_var label break_when prompt default with_items with_dict with_first_found __proto__ constructor`.split(/\s+/);
const WORDS = [
  ...['', ' ', 'all', 'app', 'more.yml', 'vars.yml', '.', 'noop', 'debug', 'free', '50%', 'a,b', '~(', 'web[', '\0'],
  ...['a=b', 'name=app', 'a="', 'constructor', '{{', '{{ absent }}', '{{ omit }}', '{{ none }}', '{{ [[1]] }}'],
  ...['{{ {1: 2} }}', '{{ hostvars }}', '{{ item }}'],
];

const mapping = (key, value, maxLength) => fc.array(fc.tuple(key, value), { maxLength }).map(Object.fromEntries);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: 'small' },
    { weight: 3, arbitrary: fc.constantFrom(null, true, false, 0, 1, -1, 1.5, ...WORDS) },
    fc.array(tie('value'), { maxLength: 2 }),
    mapping(fc.constantFrom(...OPTIONS, ...ACTIONS), tie('value'), 2),
  ),
}));
const merged = (...parts) => fc.tuple(...parts).map((objects) => Object.assign({}, ...objects));
const call = fc.oneof(
  fc.constantFrom(
    { debug: null },
    { include_tasks: 'more.yml' },
    { include_role: 'name=app' },
    { block: [{ fail: null }] },
  ),
  fc.tuple(fc.constantFrom(...ACTIONS, 'action', 'block'), value).map((entry) => Object.fromEntries([entry])),
);
const task = merged(call, mapping(keyword('handler', 'block'), value, 1));
const role = merged(fc.constant({ role: 'app' }), mapping(keyword('role'), value, 1));
const plays = fc.oneof(
  merged(fc.constant({ tasks: [{ debug: null }] }), mapping(keyword('play'), value, 2)),
  fc.record({ roles: fc.tuple(role) }),
  { weight: 4, arbitrary: fc.record({ tasks: fc.tuple(task) }) },
  fc.record({ tasks: fc.constant([{ debug: null, changed_when: true, notify: 'a' }]), handlers: fc.tuple(task) }),
);
const meta = fc.oneof(
  { weight: 4, arbitrary: fc.constant({}) },
  mapping(fc.constantFrom('dependencies', 'collections', 'allow_duplicates'), value, 1),
  value.map((options) => ({ argument_specs: { main: { options } } })),
);

test('a playbook of any shape runs or is refused, and never crashes', { timeout: 0 }, async () => {
  const holds = async (given, roleMeta) => {
    const { error, events } = await play({
      'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, ...given }]),
      'more.yml': '- debug:\n',
      'vars.yml': 'a: 1\n',
      'roles/app/tasks/main.yml': '- debug:\n',
      'roles/app/meta/main.yml': JSON.stringify(roleMeta),
    });
    if (error && !(error instanceof FettleError)) throw error;
    expect(events.map((event) => event.error).filter((problem) => problem?.code === 'unexpected')).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(plays, meta, holds), { seed: 1, numRuns });
});
