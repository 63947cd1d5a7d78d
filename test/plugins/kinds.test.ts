import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';

const PLAY = '- hosts: all\n  gather_facts: false\n';
const plugin = (kind, body, imports = '') =>
  `import { define${kind}${imports} } from 'fettle/plugin';\nexport default define${kind}(${body});\n`;

async function run(files, flags = ['-i', 'web1,', '-c', 'local']) {
  const cwd = scratch(files);
  const { rc, stdout, stderr } = await cli(['fettle-playbook', ...flags, 'site.yml'], { cwd });
  return { rc, stdout, stderr, said: Array.from(stdout.matchAll(/^ {4}"msg": "(.*)"$/gm), ([, text]) => text) };
}

test.for([
  ['fettle-playbook', 'deploy/site.yml'],
  ['fettle-playbook', 'deploy/site.yml', '--list-hosts'],
  ['fettle', 'all', '--list-hosts', '--playbook-dir', 'deploy'],
  ['fettle-inventory', '--graph', '--playbook-dir', 'deploy'],
])('the inventory can use plugins and collections beside the playbook, in command %#', async (command) => {
  const adding = (host) => plugin('Inventory', `{ load(_, { inventory }) { inventory.addHost('${host}'); } }`);
  const cwd = scratch({
    'deploy/site.yml': `${PLAY}  tasks: [debug: ]\n`,
    'deploy/inventory_plugins/near.js': adding('near1'),
    'deploy/collections/ansible_collections/acme/cloud/plugins/inventory/far.js': adding('far1'),
    'sources/a.yml': 'plugin: near\n',
    'sources/b.yml': 'plugin: acme.cloud.far\n',
  });
  const { stdout, stderr } = await cli([...command, '-i', 'sources'], { cwd });
  expect(stdout, stderr).toMatch(/near1.*far1|far1.*near1/s);
});

test('plugins of every kind work together, with nothing installed', async () => {
  const { rc, said, stdout, stderr } = await run(
    {
      'ansible.cfg': '[defaults]\nfact_caching = note\ncache_plugins = shared\ninventory_plugins = shared/inventory\n',
      'shared/note.ts': plugin(
        'Cache',
        `{ open: () => ({ get: async (hosts) => new Map(hosts.map((host) => [host, new Map([['cached', 'cache']])])),
          async set() {}, async delete() {}, async close() {} }) }`,
      ),
      'hosts.yml': 'plugin: pair\n',
      'shared/inventory/pair.ts': plugin(
        'Inventory',
        "{ load(_, { inventory }) { for (const name of ['a', 'b']) inventory.addHost(name); } }",
      ),
      'vars_plugins/named.js': plugin(
        'Vars',
        "{ open: () => (target) => (target.kind === 'host' ? [new Map([['own', 'vars-' + target.name]])] : []) }",
      ),
      'strategy_plugins/backwards.ts': plugin(
        'Strategy',
        '{ async run(batch) { for (const host of batch.hosts.toReversed()) for (let turn; (turn = batch.nextFor(host)); ) await turn.run(); } }',
      ),
      'connection_plugins/marked.ts': plugin(
        'Connection',
        `{ doc: '', destination: ({ name }) => ({ address: name }), connect: async ({ address }) => ({
          open: (command: string) => processChannel(['env', 'VIA=connection-' + address, 'sh', '-c', command]), async close() {} }) }`,
        ', processChannel',
      ),
      'shell_plugins/marking.ts': plugin(
        'Shell',
        "{ doc: '', commandLine: (argv) => 'BY=shell exec ' + argv.map(quote).join(' ') }",
        ', quote',
      ),
      'become_plugins/pretend.ts': plugin(
        'Become',
        "{ doc: '', prepare: ({ user }) => (argv) => ({ argv: ['env', 'AS=' + user, ...argv] }) }",
      ),
      'lookup_plugins/slow.mjs': plugin(
        'Lookup',
        "{ doc: '', run: async (terms) => terms.map((term) => 'lookup-' + term) }",
      ),
      'callback_plugins/always.cjs':
        "module.exports = { doc: '', start: ({ display }) => ({ stats: () => display.print('callback ran') }) };",
      'callback_plugins/shy.ts': plugin(
        'Callback',
        "{ doc: '', needsEnabling: true, start: ({ display }) => ({ stats: () => display.print('shy ran') }) }",
      ),
      'site.yml': `${PLAY}  strategy: backwards
  connection: marked
  vars: {ansible_shell_type: marking}
  tasks:
    - {shell: echo $VIA $BY $AS, register: r, become: true, become_method: pretend, become_user: somebody}
    - debug: msg="{{ r.stdout }} {{ own }} {{ cached }} {{ lookup('slow', 1) }}"
`,
    },
    ['-i', 'hosts.yml'],
  );
  expect([rc, stderr]).toEqual([0, '']);
  expect(said).toEqual([
    'connection-b shell somebody vars-b cache lookup-1',
    'connection-a shell somebody vars-a cache lookup-1',
  ]);
  expect(stdout.match(/\w+ ran/g)).toEqual(['callback ran']);
});

const constant = (text) =>
  `import { defineFilter } from 'fettle/plugin';\nexport const origin = defineFilter({ run: () => '${text}' });\n`;
const answering = (text) =>
  plugin(
    'Module',
    `{ doc: '', options: defineOptions({}), run: async () => ({ answer: '${text}' }) }`,
    ', defineOptions',
  );

test('plugins are found in roles and collections, under redirects, and before built-ins', async () => {
  const collection = 'collections/ansible_collections/acme/tools';
  const { said, stderr } = await run({
    'roles/r/filter_plugins/any.ts': constant('role'),
    'roles/r/library/nested/ping.ts': answering('own ping'),
    [`${collection}/plugins/filter/any.ts`]: constant('collection'),
    [`${collection}/plugins/modules/deep/ask.ts`]: answering('asked'),
    [`${collection}/meta/runtime.yml`]: 'plugin_routing: {modules: {ask: {redirect: acme.tools.deep.ask}}}',
    'collections/ansible_collections/community/tools/plugins/modules/moved.ts': answering('moved'),
    'site.yml': `${PLAY}  roles: [r]
  collections: [acme.tools]
  tasks:
    - {ping: , register: a}
    - {ansible.builtin.ping: , register: b}
    - {ask: , register: c}
    - {moved: , register: d}
    - debug: msg="{{ [a.answer, b.ping, c.answer, d.answer, 1 | origin, 1 | acme.tools.origin] | join(', ') }}"
`,
  });
  expect([said, stderr]).toEqual([['own ping, pong, asked, moved, role, collection'], '']);
});

test("a user's module declares a file on the controller and an early skip", async () => {
  const files = {
    'library/banner.ts': plugin(
      'Module',
      `{ doc: '', options: defineOptions({ from: { type: 'str', doc: '' } }),
        controllerFile: { folder: 'banners', options: ['from'] }, run: async () => ({ skipped: 'early' }) }`,
      ', defineOptions',
    ),
    'banners/here.txt': '',
    'site.yml': `${PLAY}  tasks:
    - {banner: from=here.txt, register: r, until: false, delay: 0}
    - banner: from=absent.txt
    - debug: msg="{{ r.skipped }} {{ r.failed is defined }} {{ r.attempts is defined }}"
`,
  };
  expect((await run(files)).said).toEqual(['True False False']);
  const { stdout, stderr } = await run(files, ['-i', 'web1,', '--preflight']);
  expect((stdout + stderr).match(/the file ".*" was not found/g)).toEqual(['the file "absent.txt" was not found']);
});

const faulty = [
  ['has a syntax error', 'export default {', /cannot load the plugin .*library\/broken\.ts/],
  ['exports nothing', 'export const a = 1;', /does not export a module plugin[\s\S]*defineModule/],
  [
    'uses a name that is not exported, even where it does not run',
    plugin(
      'Module',
      "{ doc: '', options: defineOptions({}), run: async () => ({}), unused: () => exactLog(1) }",
      ', defineOptions, exactLog',
    ),
    /library\/broken\.ts uses exactLog, which fettle\/plugin does not export/,
  ],
  [
    'imports the internal entry',
    "export { exactLog as default } from 'fettle/internal';",
    /cannot load the plugin .*fettle\/internal/,
  ],
  [
    'throws',
    plugin('Module', "{ doc: '', options: defineOptions({}), run() { throw new Error('oops'); } }", ', defineOptions'),
    /unexpected error: oops/,
  ],
];

for (const [fault, source, message] of faulty) {
  test(`a module that ${fault} fails its task with a message`, async () => {
    const { rc, stdout } = await run({ 'library/broken.ts': source, 'site.yml': `${PLAY}  tasks: [broken: ]\n` });
    expect([rc, /^\s+at .*\n\s+at /m.test(stdout)]).toEqual([2, false]);
    expect(stdout).toMatch(message);
  });
}

test("a plugin's helper is told of a name that is not exported, and may import a type as if it were a value", async () => {
  const { rc, stdout } = await run({
    'lib/helper.ts':
      "import { exactLog, Value } from 'fettle/plugin';\nexport const log = (value: Value) => exactLog(value);",
    'library/mine.ts': `import { log } from '../lib/helper.ts';
${plugin('Module', "{ doc: '', options: defineOptions({}), run: async (): Promise<ModuleResult> => log(1) }", ', defineOptions, ModuleResult')}`,
    'site.yml': `${PLAY}  tasks: [mine: ]\n`,
  });
  expect(rc).toBe(2);
  expect(stdout).toMatch(/library\/mine\.ts uses exactLog, which fettle\/plugin does not export/);
});

test('Python plugins of kinds that fettle cannot run are named before the first task', async () => {
  const files = Object.fromEntries(['action', 'strategy'].map((kind) => [`${kind}_plugins/mine.py`, '']));
  const cwd = scratch({ ...files, 'site.yml': `${PLAY}  tasks: [{command: touch ran}, {mine: }]\n` });
  const { rc } = await cli(['fettle-playbook', '-i', 'web1,', '-c', 'local', 'site.yml'], {
    cwd,
    env: { ANSIBLE_LOG_PATH: 'log' },
  });
  const [before] = readFileSync(join(cwd, 'log'), 'utf8').split('PLAY [all]');
  expect([rc, before.match(/\w+(?= plugin \/)/g).sort()]).toEqual([4, ['action', 'strategy']]);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
  expect(before).toContain('port it to TypeScript');
});
