import { expect, onTestFinished, test } from 'vitest';
import { execute, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { freePort } from '../support/ports.ts';
import { ARA_SERVER_PACKAGES, installRunnerAndAra, startAra } from './ara.ts';
import { pathWithLinks } from './support.ts';

const { prefix, PYTHONPATH } = installRunnerAndAra();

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

describeWith({ packages: ARA_SERVER_PACKAGES }, 'ARA', () => {
  test('records a run on its server, and its action adds to that', async () => {
    const tasks = [
      { debug: { msg: 'is {{ ansible_password }}' } },
      { ara_record: { key: 'release', value: 'v1' }, run_once: true },
      { fail: {} },
    ];
    const cwd = scratch({ 'site.yml': play(tasks) });
    const { api, stop, env: recorded } = await startAra(cwd, await freePort());
    onTestFinished(stop);
    const env = { ...recorded, PATH: pathWithLinks(prefix) };
    const argv = ['ansible-playbook', '-i', 'a,b', 'site.yml', '-f', '3', '-e', 'ansible_password=keep-this-out'];
    const { stdout, stderr } = await execute(argv, { cwd, env });
    expect((await api('playbooks')).results, stdout + stderr).toMatchObject([
      {
        status: 'failed',
        arguments: { forks: 3 },
        items: { plays: 1, tasks: 3, results: 5, records: 1, hosts: 2, files: 1 },
      },
    ]);
    expect((await api('results/1')).content.msg).toBe('is ********');
  });
});
