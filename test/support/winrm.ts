// WinRM services for tests: winrm/server.py, with pyspnego's NTLM. Ansible's winrm connection accepts them too.
import { execFileSync, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { condaPackage } from './ansible-core.ts';

const SERVER = fileURLToPath(new URL('winrm/server.py', import.meta.url));

export const PASSWORD = 'open sesame é€';
const ACCOUNTS = { win: PASSWORD, 'LAB\\zoë': PASSWORD, 'mira@lab.test': PASSWORD, plain: 'only-ascii' };

/** As on a new Windows, but with the smallest envelopes that any has. `sh` stands in for cmd.exe. */
const USUAL = {
  port: 0,
  path: '/wsman',
  offers: ['Negotiate', 'Basic'],
  allowUnencrypted: false,
  maxShells: 30,
  maxEnvelopeSize: 150 * 1024,
  longestLine: 8191,
  interpreter: ['sh', '-c'],
  /** By operation and count, as in `{ 'Send 2': 'cut after' }`. A number is the code of a fault. */
  mishaps: {},
};

/** One process for any number of services. `start` starts a program, as `Machine.start` does. */
export function winRmServer({ start = ([program, ...args]) => spawn(program, args), python = undefined } = {}) {
  const child = start([python ?? join(condaPackage('pyspnego'), 'bin/python'), '-B', SERVER, JSON.stringify(ACCOUNTS)]);
  child.stderr.pipe(process.stderr);
  const services = new EventEmitter();
  createInterface(child.stdout).on('line', (line) => {
    const { service, ...event } = JSON.parse(line);
    services.emit(service, event);
  });
  let count = 0;
  return {
    /** Gives its `port`, the `events` that it has seen so far, and what follows from those. */
    async serve(options = {}) {
      const id = `service ${count++}`;
      child.stdin.write(`${JSON.stringify({ ...USUAL, ...options, id })}\n`);
      const [{ port }] = await once(services, id);
      const events = [];
      services.on(id, (event) => events.push(event));
      const actions = () => events.flatMap(({ action }) => action ?? []);
      const violations = () => events.flatMap(({ violation }) => violation ?? []);
      return { port, events, actions, violations, shells: () => events.at(-1)?.shells };
    },
    stop: () => once(child.stdin.end() && child, 'close'),
  };
}

/** A self-signed certificate for 127.0.0.1, in `folder`. `options` are openssl's. */
export function makeCertificate(folder, name, options = '-newkey ec -pkeyopt ec_paramgen_curve:P-256') {
  const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'];
  const args = ['req', '-x509', '-nodes', ...options.split(' '), ...subject, '-keyout', key, '-out', cert];
  execFileSync('openssl', args, { stdio: 'ignore' });
  return { cert, key };
}
