import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { cli, scratch } from '../support/cli.ts';

const CLOUD = `DOCUMENTATION = """
name: cloud
extends_documentation_fragment: [constructed, inventory_cache]
options:
  plugin: {required: true}
  zone: {type: int, env: [{name: CLOUD_ZONE}]}
"""
import datetime
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
  NAME = "cloud"
  def parse(self, inventory, loader, path, cache=True):
    super().parse(inventory, loader, path)
    self._read_config_data(path)
    key = self.get_cache_key(path)
    if not cache or self._cache.get(key) is None:
      open("fetched", "a").write("x")
      self._cache[key] = {"zone": self.get_option("zone"), "note": "{{ 6 * 7 }}"}
    inventory.add_host("vm")
    for name, value in dict(self._cache[key], born=datetime.date(2020, 1, 2), peers=sorted(inventory.hosts)).items():
      inventory.set_variable("vm", name, value)
    self._add_host_to_keyed_groups(self.get_option("keyed_groups"), {}, "vm", strict=True)
`;

const vars = (
  body,
  head = '',
) => `DOCUMENTATION = "{name: own, extends_documentation_fragment: [vars_plugin_staging], options: {stage: {env: [{name: STAGE}]}}}"
from ansible.plugins.vars import BaseVarsPlugin
class VarsModule(BaseVarsPlugin):
  ${head}
  def get_vars(self, loader, path, entities): name = entities[0].name; return ${body}
`;

const CACHE = `DOCUMENTATION = "{name: own, options: {_uri: {default: facts}, _prefix: {}, _timeout: {default: 0, type: int}}}"
from ansible.plugins.cache import BaseFileCacheModule
import json
class CacheModule(BaseFileCacheModule):
  def _load(self, path): return json.load(open(path))
  def _dump(self, value, path):
    with open(path, "w") as file: json.dump(value, file)
`;

const site = (...tasks) => JSON.stringify([{ hosts: 'vm', connection: 'local', gather_facts: false, tasks }]);
const show = (expression) => ({ debug: { msg: `<{{ ${expression} }}>` } });

describeWithAnsible('Python plugins that give hosts and variables', ({ env, python }) => {
  const playbook = async (cwd, args, more = {}) => {
    const { stdout, stderr } = await cli(['fettle-playbook', 'site.yml', ...args], { cwd, env: { ...env, ...more } });
    return stdout.match(/(?<="<).*(?=>")/g) ?? stdout + stderr;
  };

  test('an inventory has options, constructed groups, dates and a cache, and its text is no template', async () => {
    const cwd = scratch({
      'ansible.cfg': '[defaults]\ninventory_plugins = plugins\n[inventory]\nenable_plugins = cloud, ini\n',
      'plugins/cloud.py': CLOUD,
      static: 'old\n',
      'cloud.yml':
        '{plugin: cloud, cache: true, cache_plugin: jsonfile, cache_connection: kept, keyed_groups: [{key: zone | string, prefix: z}]}',
      'site.yml': site(show('group_names[0], note, born.year, peers')),
    });
    const run = (zone, ...flags) => playbook(cwd, ['-i', 'static', '-i', 'cloud.yml', ...flags], { CLOUD_ZONE: zone });
    expect(await run('1')).toEqual([expect.stringMatching(/'z_1', '\{\{ 6 \* 7 \}\}', 2020, \['old', 'vm'\]/)]);
    expect([await run('2'), await run('3', '--flush-cache')].join()).toMatch(/z_1.*z_3/);
    expect(readFileSync(join(cwd, 'fetched'), 'utf8')).toBe('xx');
  });

  test('vars plugins keep their stage, reach added hosts, and fail only where they are needed', async () => {
    const cwd = scratch({
      'vars_plugins/own.py': vars(
        '{"all": {"level": "plugin"}, "vm": {}, "new": {"added": True}}[name] if name != "ungrouped" else {}',
        'REQUIRES_ENABLED = True',
      ),
      'vars_plugins/off.py': vars('{"off": 1}', 'REQUIRES_ENABLED = True'),
      hosts: 'vm\nbroken\n',
      'group_vars/all': 'level: file',
      'site.yml': site(
        { add_host: { name: 'new' } },
        show("[level, hostvars.new.added, off | default(0)] | join(' ')"),
      ),
    });
    const enabled = { ANSIBLE_VARS_ENABLED: 'host_group_vars,own,off' };
    expect(await playbook(cwd, ['-i', 'hosts'], enabled)).toEqual(['plugin True 1']);
    expect(
      await playbook(cwd, ['-i', 'hosts'], { ANSIBLE_VARS_ENABLED: 'host_group_vars,own', STAGE: 'inventory' }),
    ).toEqual(['file True 0']);
  });

  test('a cache keeps facts for the next run', async () => {
    const cwd = scratch({
      'cache_plugins/own.py': CACHE,
      'site.yml': site(show('kept | default(0)'), { set_fact: { kept: 5, cacheable: true } }),
    });
    const run = () => playbook(cwd, ['-i', 'vm,'], { ANSIBLE_CACHE_PLUGIN: 'own' });
    expect([await run(), await run(), readdirSync(join(cwd, 'facts')).length]).toEqual([['0'], ['5'], 1]);
  });

  test('a cache that cannot be read stops the first run, before it has stored anything', async () => {
    const cwd = scratch({
      'cache_plugins/own.py': `${CACHE}\nCacheModule.get = lambda self, host: 1 / 0`,
      'site.yml': site(show('1')),
    });
    expect(await playbook(cwd, ['-i', 'vm,'], { ANSIBLE_CACHE_PLUGIN: 'own' })).toContain('division by zero');
  });

  test("filters get Ansible's environment, mitogen_linear is linear, and the playbook's Python is ansible-core's", async () => {
    const cwd = scratch({
      'filter_plugins/own.py': `import jinja2
class FilterModule:
  def filters(self): return {"via": jinja2.pass_environment(lambda env, text: env.from_string("{" + "{ x | b64encode }}").render(x=text))}`,
      'strategy_plugins/mitogen_linear.py': 'raise SystemExit',
      'site.yml': site(show("'a' | via"), show('ansible_playbook_python')),
    });
    expect(await playbook(cwd, ['-i', 'vm,'], { ANSIBLE_STRATEGY: 'mitogen_linear' })).toEqual(['YQ==', python]);
  });

  test.each([
    ['-c', ['-c', 'nowhere'], {}, 'no connection plugin named "nowhere"'],
    ['a setting', [], { ANSIBLE_STDOUT_CALLBACK: 'nothing' }, 'no callback plugin named "nothing"'],
    ['a task', ['-e', 'x=1'], { ANSIBLE_ACTION_PLUGINS: 'broken' }, 'install absent_library'],
  ])('--preflight loads the plugin that %s names', async (_, args, more, said) => {
    const cwd = scratch({ 'broken/ping.py': 'import absent_library', 'site.yml': '[{hosts: vm, tasks: [ping: ]}]' });
    expect(await playbook(cwd, ['-i', 'vm,', '--preflight', ...args], more)).toContain(said);
  });
});
