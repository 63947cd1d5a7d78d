import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'amqplib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { freePort } from '../support/ports.ts';
import { silentPort, smtpServer, webhook } from './servers.ts';
import { play, playbookArgs, runTasks } from './support.ts';

describe('slack', () => {
  test('posts the playbook, the play and the recap, with names as text', async () => {
    const { url, posts } = await webhook();
    const env = { ANSIBLE_CALLBACKS_ENABLED: 'slack', SLACK_WEBHOOK_URL: url, SLACK_CHANNEL: '#ops' };
    await runTasks([{ fail: null }], { env, keywords: { name: '<!channel>' } });
    expect(posts.map(({ channel, attachments: [{ color, fallback }] }) => [channel, color, fallback])).toEqual([
      ['#ops', 'warning', expect.stringContaining('*site.yml*')],
      ['#ops', 'warning', expect.stringContaining('&lt;!channel&gt;')],
      ['#ops', 'danger', expect.stringMatching(/Failed!.*\na +0 +0 +0 +1 /s)],
    ]);
  });

  test('waits out a rate limit, and posts a play once however many batches it has', async () => {
    const { url, posts } = await webhook(429, 200);
    const env = { ANSIBLE_CALLBACKS_ENABLED: 'slack', SLACK_WEBHOOK_URL: url };
    await runTasks([], { env, hosts: 'a,b,c,', keywords: { serial: 1 } });
    const titles = posts.map(({ attachments }) => attachments[0].fallback.split('*')[1]);
    expect(titles).toEqual(['Playbook initiated', 'Playbook initiated', 'Starting play', 'Playbook Complete']);
  });

  test('goes through the proxy that the environment names', async () => {
    const proxy = await webhook();
    const env = { SLACK_WEBHOOK_URL: `http://127.0.0.1:${await freePort()}/hook`, http_proxy: proxy.url, no_proxy: '' };
    await runTasks([], { env: { ...env, ANSIBLE_CALLBACKS_ENABLED: 'slack' } });
    expect(proxy.posts).toHaveLength(3);
  });
});

describe('mail', () => {
  test('reports each failure that counts, and its text cannot add headers', async () => {
    const { port, mails } = await smtpServer();
    const config = `[defaults]\ncallbacks_enabled = mail\n[callback_mail]\nsmtphost = 127.0.0.1\nsmtpport = ${port}
sender = fettle\nbcc = audit@example.test\n`;
    const tasks = [
      { fail: null, ignore_errors: true },
      { name: 'Deploy', fail: { msg: 'disk full\rCc: other@example.test\n.\n' } },
    ];
    await runTasks(tasks, { files: { 'ansible.cfg': config } });
    expect(mails).toHaveLength(1);
    expect(mails[0].recipients).toEqual(['root@localhost', 'audit@example.test']);
    expect(mails[0].data).toMatch(/^Subject: Failed: disk full.*^Task: Deploy$.*^Host: a$/ms);
    expect(mails[0].data).not.toMatch(/^(Cc|Bcc):/m);
  });
});

describe('a callback in trouble warns, and the run succeeds', () => {
  test.each([
    [
      'an error from the server',
      async () => ({ name: 'slack', SLACK_WEBHOOK_URL: (await webhook(500)).url }),
      /slack failed.*500/,
    ],
    [
      'a refused connection',
      async () => ({ name: 'amqp', AMQP_URL: `amqp://127.0.0.1:${await freePort()}` }),
      /ECONNREFUSED/,
    ],
    [
      'a server that hangs',
      async () => ({ name: 'amqp', AMQP_URL: `amqp://127.0.0.1:${await silentPort()}` }),
      /took over 1 s/,
    ],
    ['a missing setting', async () => ({ name: 'mail' }), /set "sender"/],
    ['an unknown name', async () => ({ name: 'timr' }), /no callback plugin named "timr"/],
  ])('%s', async (_, setUp, warning) => {
    const { name, ...env } = await setUp();
    const run = await runTasks([{ ping: null }], {
      env: { ...env, ANSIBLE_CALLBACKS_ENABLED: name, ANSIBLE_CALLBACK_TIMEOUT: '1' },
    });
    expect(run).toMatchObject({
      rc: 0,
      stdout: expect.stringContaining('ok=1'),
      stderr: expect.stringMatching(warning),
    });
    expect(run.stderr).not.toContain('hook-token');
  });
});

/** A broker and port mapper of the test's own, on loopback. */
async function startRabbit() {
  const home = scratch({ plugins: '[].' });
  const [port, mapperPort, clusterPort] = [await freePort(), await freePort(), await freePort()];
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: home,
    LANG: 'C.UTF-8',
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: mapperPort,
    RABBITMQ_NODENAME: 'test@localhost',
    RABBITMQ_NODE_IP_ADDRESS: '127.0.0.1',
    RABBITMQ_NODE_PORT: port,
    RABBITMQ_DIST_PORT: clusterPort,
    RABBITMQ_MNESIA_BASE: home,
    RABBITMQ_LOG_BASE: home,
    RABBITMQ_ENABLED_PLUGINS_FILE: join(home, 'plugins'),
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+S 1 +sbwt none -kernel inet_dist_use_interface {127,0,0,1}',
  };
  for (const program of ['epmd', '/usr/lib/rabbitmq/bin/rabbitmq-server']) {
    const child = spawn(program, { env, cwd: home, stdio: 'ignore', detached: true });
    const exited = once(child, 'exit');
    onTestFinished(async () => {
      process.kill(-child.pid, 'SIGKILL');
      await exited;
    });
  }
  const url = `amqp://127.0.0.1:${port}`;
  const connection = await vi.waitFor(() => connect(url), { timeout: 100_000, interval: 300 });
  onTestFinished(() => connection.close());
  return { url, channel: await connection.createChannel() };
}

describeWith({ packages: ['rabbitmq-server'] }, 'amqp', () => {
  test('publishes each event as it happens, without secrets or source text', async () => {
    const { url, channel } = await startRabbit();
    await channel.assertExchange('fettle', 'topic', { durable: true });
    const { queue } = await channel.assertQueue('', { exclusive: true });
    await channel.bindQueue(queue, 'fettle', 'fettle.#');
    const messages = [];
    await channel.consume(queue, ({ fields, content }) =>
      messages.push({ key: fields.routingKey, ...JSON.parse(content) }),
    );

    const tasks = [{ command: 'echo bus-secret' }, { shell: 'until [ -e go ]; do sleep 0.05; done' }, { fail: null }];
    const cwd = scratch({ 'site.yml': play(tasks, { vars: { unused: 'only-in-source' } }), password: 'bus-secret' });
    const env = { ANSIBLE_CALLBACKS_ENABLED: 'amqp', AMQP_URL: url };
    const run = cli([...playbookArgs(), '--become-password-file', 'password'], { cwd, env });
    const first = () => messages.find(({ key }) => key === 'fettle.result');
    await expect.poll(first).toMatchObject({ host: 'a', status: 'changed', result: { stdout: '********' } });
    writeFileSync(join(cwd, 'go'), '');

    expect(await run).toMatchObject({ rc: 2, stderr: '' });
    await expect
      .poll(() => messages.at(-1))
      .toMatchObject({ key: 'fettle.stats', stats: { hosts: { a: { ok: 2, failed: 1 } } } });
    expect(JSON.stringify(messages)).not.toMatch(/bus-secret|only-in-source/);
  });
});
