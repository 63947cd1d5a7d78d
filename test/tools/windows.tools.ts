import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/cli.ts';
import { WINDOWS_HOST } from '../support/powershell.ts';
import { fleetAddress, startRelay } from '../support/sshd.ts';
import { describeWindows } from '../windows/lab.ts';

/** A module that runs its argument, and says which process did. */
const EVAL = {
  'library/eval.ps1': `#Requires -Module Ansible.ModuleUtils.Legacy
#Requires -Module Ansible.ModuleUtils.AddType
Exit-Json @{ said = "$(Invoke-Expression $complex_args.code)"; process = $PID }`,
};
const evaluate = (name, code, more = {}) => ({ name, eval: { code }, ...more });
const sha1 = (bytes) => createHash('sha1').update(bytes).digest('hex');

/** Takes the place of PowerShell. Asked to run shutdown.exe, it notes a boot and cuts its own connection. */
const RESTARTING = `#!/bin/bash
if base64 -d <<<"\${*: -1}" | tr -d '\\0' | grep -q shutdown.exe; then
  echo boot >>/tmp/boots
  kill "$(ps -o ppid= -p $PPID)"
  exit
fi
exec pwsh "$@"`;

/** Speaks to the collection's action as its module does. */
const UPDATES = `$exit = @{ task = 'exit'; result = @{ changed = $true; reboot_required = $true; failed = $false } }
ConvertTo-Json -Depth 9 @{ output = @(if ($complex_args._operation -eq 'poll') { $exit }) }`;

const ROUND_TRIP = `from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        path = self._connection._shell.join_path(self._make_tmp_path(), "data")
        self._transfer_data(path, "there")
        self._connection.fetch_file(path, "/tmp/returned")
        return self._execute_module("ansible.legacy.ping", {"data": path}, task_vars=task_vars)
`;

describeWindows('a Windows host', (lab) => {
  test('tasks share a process, and nothing that would change what they do', async () => {
    const compile = (number) =>
      `Add-CSharpType -References 'public class Mine { public static int N = ${number}; }'; [Mine]::N`;
    const count = '[AppDomain]::CurrentDomain.GetAssemblies().Count';
    const { results } = await lab.play(
      [
        evaluate(
          'litter',
          '$global:left = $env:LEFT = 1; Set-Location /; [Environment]::CurrentDirectory = "/"; $env:OWN',
          { environment: { OWN: 'é' } },
        ),
        evaluate(
          'look',
          '"$left$env:LEFT$env:OWN $PWD $([Environment]::CurrentDirectory)"; & /bin/cat; $held = [IO.File]::Open("/tmp/held", "Create", "Write", "None")',
        ),
        evaluate('unlocked', '[IO.File]::ReadAllText("/tmp/held")'),
        evaluate('compile', `${compile(1)}; ${count}`),
        evaluate('again', `${compile(1)}; ${count}`),
        evaluate('clash', compile(2)),
        evaluate('trust all', '[Net.ServicePointManager]::ServerCertificateValidationCallback = { $true }'),
        evaluate('trust', '[bool][Net.ServicePointManager]::ServerCertificateValidationCallback'),
        evaluate('exit', '[Environment]::Exit(7)'),
        evaluate('slow', 'Start-Sleep 60', { timeout: 8 }),
        evaluate('crash', 'throw "oops"'),
        evaluate('last', '1'),
      ],
      EVAL,
    );
    const { litter, look, unlocked, compile: compiled, again, clash } = results;
    expect([litter.said, look.said, unlocked.said]).toEqual(['é', ' /home/win /home/win', '']);
    expect([again.process, again.said]).toEqual([litter.process, compiled.said]);
    expect([clash.said, results.trust.said, results.last.said]).toEqual(['2', 'False', '1']);
    expect(results.exit).toMatchObject({ failed: true, msg: expect.stringContaining('without printing a result') });
    expect(results.slow.msg).toMatch(/time/i);
    expect(results.crash.msg).toBe('Unhandled exception while executing module: oops');
  });

  test("every PowerShell module of Ansible's collections finds its utilities", async () => {
    const paths = await lab.machine.sh('find . -path "*/plugins/modules/*.ps1"', {
      cwd: `${lab.env.ANSIBLE_COLLECTIONS_PATH}/ansible_collections`,
    });
    const names = paths.split('\n').map((path) => path.replace(/^..|plugins.modules.|.ps1$/g, '').replaceAll('/', '.'));
    const tasks = names.filter((name) => !name.endsWith('.win_copy')).map((name) => ({ [name]: {} }));
    const cwd = lab.project({ 'site.yml': JSON.stringify([{ hosts: 'win', tasks }]) });
    const { rc, stdout, stderr } = await lab.run(cwd, ['--preflight']);
    expect([rc, tasks.length > 150], stdout + stderr).toEqual([0, true]);
  });

  test('folders and large files go there and back', async () => {
    const large = randomBytes(20_000_000);
    const odd = { 'odd/a:b': '', 'twins/A': 'A', 'twins/a': 'a' };
    const files = { large, 'tree/a %TEMP% [1].txt': 'a', 'tree/sub/é': 'b', 'tree/none': '', ...odd };
    // It can be written to but not renamed over, like a file that a program on Windows has open.
    await lab.machine.sh('mkdir -m 1777 /tmp/sticky; echo older >/tmp/sticky/held; chmod 666 /tmp/sticky/held');
    await lab.machine.sh(
      'cd /home/win; echo old >real; ln -s real link; echo old >fixed; chmod 444 fixed; chown -h win *',
    );
    const tasks = Object.entries({
      tree: { win_copy: 'src=tree dest=%TEMP%/trees' },
      same: { win_copy: 'src=tree/ dest=/tmp/trees/tree' },
      odd: { win_copy: 'src=odd dest=/tmp/trees' },
      twins: { win_copy: 'src=twins dest=/tmp/trees' },
      held: { win_copy: 'content=new dest=/tmp/sticky/held' },
      large: { win_copy: 'src=large dest=/tmp/new/' },
      checked: { win_copy: 'content=x dest=/tmp/new/large', check_mode: true },
      orphan: { win_copy: 'content=x dest=/tmp/no/such' },
      link: { win_copy: 'content=new dest=link backup=true' },
      'read-only': { win_copy: 'content=new dest=fixed' },
      remote: { win_copy: 'src=/home/win/real dest=/tmp/new/remote remote_src=true' },
      fetch: { fetch: 'src=/tmp/new/large dest=back' },
      fetched: { fetch: 'src=/tmp/new/large dest=back' },
      'no drive': { fetch: { src: 'Q:\\absent', dest: 'back', fail_on_missing: false } },
      missing: { fetch: 'src=/tmp/absent dest=back fail_on_missing=false' },
    }).map(([name, task]) => ({ name, ...task }));
    const { results, cwd } = await lab.play(tasks, files);
    const having = (key) => Object.keys(results).filter((name) => results[name][key]);
    expect(having('failed').map((name) => results[name].msg)).toEqual([
      'Windows does not allow ":" in the name odd/a:b',
      'twins/A and twins/a are one name on Windows, which ignores case',
      "Destination directory '/tmp/no' does not exist",
    ]);
    expect(having('changed')).toEqual(['tree', 'held', 'large', 'checked', 'link', 'read-only', 'remote', 'fetch']);
    expect(await lab.machine.sh('cd /tmp/sticky; ls -A; cat held')).toBe('held\nnew');
    await lab.machine.sh(`diff -r ${cwd}/tree /tmp/trees/tree; test -L /home/win/link`);
    expect(sha1(readFileSync(lab.machine.path(`${cwd}/back/win/tmp/new/large`)))).toBe(sha1(large));
    const texts = [results.link.backup_file, '/home/win/real', '/home/win/fixed', '/tmp/new/remote'];
    expect(texts.map((path) => lab.machine.read(path))).toEqual(['old\n', 'new', 'new', 'new']);
  });

  test('a module, and a file that is already there, each take one round trip', async () => {
    const tasks = [
      { win_copy: 'content=a dest=/tmp/one' },
      { win_template: 'src=t.j2 dest=/tmp/two' },
      { win_ping: '' },
    ];
    const cwd = lab.project({
      'site.yml': JSON.stringify([{ hosts: 'win', gather_facts: false, tasks }]),
      't.j2': 'b',
      'count.mjs': `import { runPlaybook } from '${REPOSITORY}/dist/index.js';
        console.error((await runPlaybook('site.yml', { settings: { inventory: ['hosts'] } })).roundTrips);`,
    });
    const count = async () => (await lab.machine.execute(['node', 'count.mjs'], { cwd, env: lab.env })).stderr.trim();
    expect([await count(), await count()]).toEqual(['5', '3']);
  });

  test('a link that is cut leaves the old file or the new one', async () => {
    const content = randomBytes(1_200_000);
    const [cutsFile, logFile] = ['/tmp/cuts.json', '/tmp/traffic'];
    await startRelay(lab.machine, { port: 2222, cutsFile, logFile });
    const copyTo = async (addresses) => {
      await lab.machine.sh(
        `rm -rf /tmp/cut ${logFile}; mkdir /tmp/cut; cd /tmp/cut; for name in ${addresses.join(' ')}; do echo old >$name; done; chown -R win .`,
      );
      const hosts = addresses.map(
        (address) => `${address} ansible_port=2222 ansible_user=win ansible_shell_type=powershell\n`,
      );
      const site =
        '[{hosts: all, serial: 2, ignore_unreachable: true, gather_facts: false, tasks: [win_copy: "src=new dest=/tmp/cut/{{ inventory_hostname }}"]}]';
      await lab.run(lab.project({ hosts: hosts.join(''), new: content, 'site.yml': site }));
      await expect.poll(() => lab.machine.sh('ps -u win -o comm= | grep -ci "pwsh\\|powershell" || true')).toBe('0');
      return lab.machine
        .read(logFile)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    };
    const [whole] = await copyTo([fleetAddress(0)]);
    const cuts = [
      ...[0.004, 0.01, 0.2, 0.5, 0.66, 0.9, 0.98, 0.999].map((part) => ({
        direction: 'up',
        after: Math.floor(whole.up * part),
      })),
      ...[20, 60, 400].map((short) => ({ direction: 'down', after: whole.down - short })),
    ];
    const addresses = cuts.map((_, index) => fleetAddress(index + 1));
    lab.machine.write({
      [cutsFile]: JSON.stringify(Object.fromEntries(cuts.map((cut, index) => [addresses[index], cut]))),
    });
    expect((await copyTo(addresses)).filter(({ isCut }) => isCut).length).toBeGreaterThanOrEqual(9);
    const left = (await lab.machine.sh('cd /tmp/cut; ls -A | xargs sha1sum'))
      .split('\n')
      .map((line) => line.slice(0, 40));
    expect([left.length, new Set(left)]).toEqual([cuts.length, new Set([sha1('old\n'), sha1(content)])]);
  });

  test('a script gives its errors and its exit code, and may leave a program behind', async () => {
    const { results } = await lab.play(
      ['fails', 'throws', 'starts'].map((name) => ({ name, script: `${name}.ps1` })),
      {
        'fails.ps1': '"é"; @{ a = 1 }; [Console]::Error.WriteLine("x" * 5000); Write-Error soft; exit 3',
        'throws.ps1': '"before"; throw "hard"',
        'starts.ps1': 'Start-Process sleep 300',
      },
    );
    expect(results).toMatchObject({
      fails: {
        rc: 3,
        stdout: expect.stringMatching(/^é\r\n.*a +1\n$/s),
        stderr: expect.stringMatching(/^x{5000}\nsoft\n/),
      },
      throws: { rc: 1, stdout: 'before\n', stderr: expect.stringMatching(/^hard\n.*throws.ps1: line 1/) },
      starts: { rc: 0 },
    });
  });

  test('a host that stopped answering while it was left alone is connected to again', async () => {
    const freeze = { command: 'kill -STOP {{ first.process }}', delegate_to: 'localhost' };
    const tasks = [
      evaluate('first', '1', { register: 'first' }),
      freeze,
      { command: 'sleep 16', delegate_to: 'localhost' },
      evaluate('second', '2'),
    ];
    const { results } = await lab.play(tasks, EVAL);
    await lab.machine.sh(`kill -KILL ${results.first.process} || true`);
    expect(results.second.said).toBe('2');
  });

  test('many hosts can delegate to one, also with the ssh program', async () => {
    const others = Array.from({ length: 12 }, (_, index) => `other${index}`);
    const hosts = `win ${WINDOWS_HOST} ansible_connection=openssh\n[others]\n${others.join('\n')}\n`;
    const tasks = [evaluate('turn', 'Start-Sleep 1; "{{ inventory_hostname }}"', { delegate_to: 'win' })];
    const { resultsOf } = await lab.play(tasks, { ...EVAL, hosts }, { hosts: 'others', args: ['-f', '12'] });
    const results = others.map((name) => resultsOf(name).turn);
    expect([results.map(({ said }) => said), new Set(results.map(({ process }) => process)).size]).toEqual([others, 4]);
  });

  test('async jobs outlive the connection, and end at their limit', async () => {
    const { results } = await lab.play(
      [
        evaluate('left', 'Start-Sleep 3; $env:OWN', {
          async: 120,
          poll: 0,
          register: 'job',
          environment: { OWN: 'é' },
        }),
        { meta: 'reset_connection' },
        {
          name: 'status',
          async_status: 'jid={{ job.ansible_job_id }}',
          register: 's',
          until: 's.finished',
          retries: 100,
          delay: 1,
        },
        { name: 'cleanup', async_status: 'jid={{ job.ansible_job_id }} mode=cleanup' },
        { name: 'gone', async_status: 'jid={{ job.ansible_job_id }}' },
        evaluate('late', 'Start-Sleep 100', { async: 1, poll: 1 }),
        evaluate('crash', 'throw "oops"', { async: 60, poll: 1 }),
        { name: 'native', slurp: 'src=a', async: 5 },
      ],
      EVAL,
    );
    expect(results).toMatchObject({
      left: { changed: true, finished: false, results_file: expect.stringMatching('^/home/win/.ansible_async/j') },
      status: { finished: true, said: 'é' },
      cleanup: { erased: results.left.results_file },
      gone: { failed: true },
      late: { failed: true, msg: 'async task did not complete within the requested time - 1s' },
      crash: { failed: true, msg: 'Unhandled exception while executing module: oops' },
      native: { msg: expect.stringContaining('slurp cannot run with async on Windows') },
    });
  });

  test('a become user keeps one PowerShell, until a task runs as another', async () => {
    const as = (user, password, flags) => ({
      become: true,
      become_method: 'runas',
      become_user: user,
      become_flags: flags,
      vars: { ansible_become_password: password },
    });
    const { results } = await lab.play(
      [
        evaluate('first', '$env:BECAME; (ps -eo args) -match "s3cret"', as('ann', 's3cret')),
        { name: 'copy', win_copy: 'content=x dest=/tmp/%BECAME%', ...as('ann', 's3cret') },
        evaluate('second', '$env:BECAME', as('ann', 's3cret')),
        evaluate('login', '$env:BECAME'),
        { name: 'script', script: 'who.ps1', ...as('bob', undefined, 'logon_type=batch logon_flags=') },
        evaluate('wrong', '1', as('ann', 'wrong')),
        { name: 'system', as_system: {} },
        evaluate('after', '1'),
      ],
      {
        ...EVAL,
        'who.ps1': '$env:BECAME',
        'library/as_system.ps1': '#AnsibleRequires -Become\nConvertTo-Json @{ said = $env:BECAME }',
        'module_utils/Ansible.Become.cs': readFileSync(join(REPOSITORY, 'test/windows/fixtures/Ansible.Become.cs')),
      },
    );
    expect(results).toMatchObject({
      first: { said: 'ann' },
      second: { said: 'ann', process: results.first.process },
      login: { said: '' },
      script: { stdout_lines: ['bob'] },
      wrong: { msg: expect.stringContaining('Failed to become user ann') },
      system: { said: 'SYSTEM' },
    });
    expect(lab.machine.read('/tmp/ann')).toBe('x');
    expect(lab.machine.read('/tmp/logons').trim().split('\n')).toEqual([
      ...['on ann s3cret Interactive WithProfile', 'off ann', 'on bob (none) Batch 0', 'off bob'],
      ...['on SYSTEM (none) Interactive WithProfile', 'off SYSTEM'],
    ]);
  });

  test("collections' actions restart the host, install updates and transfer files", async () => {
    lab.machine.write({ '/usr/local/bin/restarting': RESTARTING, '/tmp/boots': 'boot\n' });
    await lab.machine.sh(`
      chown win /tmp/boots; ln -sf restarting /usr/local/bin/PowerShell
      mkdir -p /lab/collections/ansible_collections/ansible
      cp -r ${lab.env.ANSIBLE_COLLECTIONS_PATH}/ansible_collections/ansible/windows /lab/collections/ansible_collections/ansible`);
    lab.machine.write({
      '/lab/collections/ansible_collections/ansible/windows/plugins/modules/win_updates.ps1': UPDATES,
    });
    lab.env.ANSIBLE_COLLECTIONS_PATH = '/lab/collections';
    const { results } = await lab.play(
      [
        evaluate('before', '1'),
        { name: 'reboot', win_reboot: { boot_time_command: 'cat /tmp/boots', test_command: 'exit 0' } },
        { name: 'wait', wait_for_connection: {} },
        evaluate('after', '1'),
        { name: 'updates', 'ansible.windows.win_updates': {} },
        { name: 'transfer', round_trip: {} },
        { name: 'facts', setup: { gather_subset: '!all,!min,env', filter: 'env' } },
        { name: 'gathered', debug: 'msg={{ ansible_env.USERPROFILE }}' },
      ],
      { ...EVAL, 'action_plugins/round_trip.py': ROUND_TRIP },
    );
    expect(results).toMatchObject({
      reboot: { changed: true, rebooted: true },
      wait: { changed: false, elapsed: expect.any(Number) },
      after: { said: '1' },
      updates: { changed: true, reboot_required: true },
      transfer: { ping: expect.stringMatching(/ansible-tmp-.*data$/) },
      gathered: { msg: '/home/win' },
    });
    expect(results.after.process).not.toBe(results.before.process);
    expect([lab.machine.read('/tmp/returned'), await lab.machine.sh('ls /tmp')]).toEqual([
      'there',
      expect.not.stringContaining('ansible-tmp'),
    ]);
  });
});
