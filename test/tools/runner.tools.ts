import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { execute, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { freePort } from '../support/ports.ts';
import { ANSIBLE_CORE, condaEnvironment, installed, pathWithLinks } from './support.ts';

const prefix = condaEnvironment(...ANSIBLE_CORE, 'pexpect', 'python-daemon', 'six', 'setuptools<80', 'pbr', 'requests');

/** Unpacked, since installing ansible-runner would bring Debian's Ansible into every other test. */
const UNPACK = 'mkdir "$0"; cd "$0"; apt-get download -qq "$@"; for file in *.deb; do dpkg -x "$file" .; done';
const PYTHONPATH = join(
  installed('debs', UNPACK, ['python3-ansible-runner', 'python3-ara']),
  'usr/lib/python3/dist-packages',
);

const play = (tasks) => JSON.stringify([{ hosts: 'all', gather_facts: false, connection: 'local', tasks }]);

/** Runs Python that has `ansible_runner`, and gives the JSON that it prints. */
async function withRunner(tasks, code) {
  const cwd = scratch({ 'project/site.yml': play(tasks), 'inventory/hosts': 'web' });
  const argv = ['python', '-c', `import ansible_runner, json, os\n${code}`];
  const { stdout, stderr } = await execute(argv, { cwd, env: { PATH: pathWithLinks(prefix), PYTHONPATH } });
  expect(stdout, stderr).toMatch(/^\[/);
  return JSON.parse(stdout);
}

test('ansible-runner gets events, statistics and facts, and gives facts', async () => {
  const tasks = [
    { name: 'Keep', set_fact: { kept: '{{ given }}!', cacheable: true } },
    { name: 'Stop', fail: {} },
  ];
  const [status, failures, facts, events] = await withRunner(
    tasks,
    `
os.makedirs('artifacts/job/fact_cache')
json.dump({'given': 'before'}, open('artifacts/job/fact_cache/web', 'w'))
job = ansible_runner.run(private_data_dir='.', playbook='site.yml', ident='job', quiet=True)
events = [' '.join([it['event'], it['event_data'].get('task', '')]).strip() for it in job.events]
print(json.dumps([job.status, job.stats['failures'], job.get_fact_cache('web'), events]))`,
  );
  expect([status, failures, facts]).toEqual(['failed', { web: 1 }, { given: 'before', kept: 'before!' }]);
  const task = (name, ending) => ['playbook_on_task_start', 'runner_on_start', ending].map((it) => `${it} ${name}`);
  expect(events).toEqual([
    'playbook_on_start',
    'playbook_on_play_start',
    ...task('Keep', 'runner_on_ok'),
    ...task('Stop', 'runner_on_failed'),
    'playbook_on_stats',
  ]);
});

test('ansible-runner runs a module, and cancels a job', async () => {
  const outcome = await withRunner(
    [{ shell: 'touch begun; while [ -e begun ]; do sleep 0.1; done' }],
    `
where = dict(private_data_dir='.', quiet=True, settings={'pexpect_timeout': 0.2})
once = ansible_runner.run(host_pattern='web', module='debug', module_args='msg=hi', **where)
said = [it['event_data']['res']['msg'] for it in once.events if it['event'] == 'runner_on_ok']
job = ansible_runner.run(playbook='site.yml', cancel_callback=lambda: os.path.exists('project/begun'), **where)
print(json.dumps([said, job.status]))`,
  );
  expect(outcome).toEqual([['hi'], 'canceled']);
});

const DJANGO = ['', '-cors-headers', '-filters', '-health-check', 'restframework'].map((name) => `django${name}`);
const SERVER = [...DJANGO, 'dynaconf', 'pbr', 'pygments', 'requests', 'ruamel.yaml', 'tzlocal', 'whitenoise'];

describeWith({ packages: SERVER.map((name) => `python3-${name}`) }, 'ARA', () => {
  test('records a run on its server', async () => {
    const cwd = scratch({ 'site.yml': play([{ debug: { msg: 'is {{ ansible_password }}' } }, { fail: {} }]) });
    const address = `127.0.0.1:${await freePort()}`;
    const ofServer = { cwd, env: { PYTHONPATH, HOME: cwd } };
    await execute(['/usr/bin/python3', '-m', 'ara.server', 'migrate'], ofServer);
    const server = spawn('/usr/bin/python3', ['-m', 'ara.server', 'runserver', '--noreload', address], {
      ...ofServer,
      stdio: 'ignore',
    });
    onTestFinished(() => void server.kill());
    const api = async (path) => (await fetch(`http://${address}/api/v1/${path}`)).json();
    await expect.poll(() => api('playbooks'), { timeout: 60_000 }).toMatchObject({ count: 0 });

    const env = {
      PATH: pathWithLinks(prefix),
      PYTHONPATH,
      ANSIBLE_CALLBACK_PLUGINS: join(PYTHONPATH, 'ara/plugins/callback'),
      ARA_API_CLIENT: 'http',
      ARA_API_SERVER: `http://${address}`,
    };
    const argv = ['ansible-playbook', '-i', 'a,b', 'site.yml', '-f', '3', '-e', 'ansible_password=keep-this-out'];
    const { stderr } = await execute(argv, { cwd, env });
    expect((await api('playbooks')).results, stderr).toMatchObject([
      { status: 'failed', arguments: { forks: 3 }, items: { plays: 1, tasks: 2, results: 4, hosts: 2, files: 1 } },
    ]);
    expect((await api('results/1')).content.msg).toBe('is ********');
  });
});
