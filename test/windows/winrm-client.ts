// The winrm connection in this process, without a run around it.
import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import winrm from '../../plugins/connection/winrm.ts';
import { HostVariables } from '../../src/plugin/host-variables.ts';
import { fromPlain } from '../../src/values/plain.ts';
import { PASSWORD } from '../support/winrm.ts';

/** Names in `variables` that do not start with "ansible_" get "ansible_winrm_". */
export function resolve(variables, env = {}, plugin = winrm) {
  const full = (name) => (name.startsWith('ansible_') ? name : `ansible_winrm_${name}`);
  const given = Object.entries({ ansible_user: 'win', ansible_password: PASSWORD, ...variables });
  const all = new Map(given.flatMap(([name, value]) => (value === undefined ? [] : [[full(name), fromPlain(value)]])));
  const warnings = [];
  const secrets = new Set();
  const controller = {
    settings: { config: { env, path: (path) => path } },
    files: { readBytes: readFileSync },
    secrets,
    report: (warning) => warnings.push(warning),
    log() {},
  };
  const templar = { variable: (name) => all.get(name), scope: { names: () => all.keys() } };
  const destination = plugin.destination(
    { name: '127.0.0.1', variables: new HostVariables(templar, secrets) },
    controller,
  );
  return { destination, controller, warnings, secrets };
}

export async function connect({ port }, variables = {}, { env = {}, signal = new AbortController().signal } = {}) {
  const { destination, controller } = resolve({ port, scheme: 'http', ...variables }, env);
  const connection = await winrm.connect(destination, { controller, signal, shared: (create) => create(controller) });
  onTestFinished(() => connection.close());
  return connection;
}

/** Gives the command's output, and the error if the link was at fault. */
export async function run(connection, line, input = '') {
  const channel = await connection.open(line, { terminal: false });
  channel.stdin.end(input);
  const [stdout, stderr, loss] = await Promise.all([buffer(channel.stdout), buffer(channel.stderr), channel.closed]);
  return { stdout: stdout.toString('latin1'), stderr: stderr.toString('latin1'), loss };
}
