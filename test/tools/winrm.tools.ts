// WinRM with pywinrm: Ansible against fettle's test server, and Kerberos through Ansible's plugin, with a real KDC.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { PWSH_ENV, pwsh } from '../support/powershell.ts';
import { makeCertificate, PASSWORD, winRmServer } from '../support/winrm.ts';
import { PYWINRM_NEEDS, pywinrm } from './pywinrm.ts';
import { condaEnvironment } from './support.ts';

/** conda-forge has pykerberos only for a Python that is too old for a later ansible-core. */
const ANSIBLE = ['python=3.11', 'ansible-core=2.19.3', 'pykerberos'];
const LIBRARIES = [...PYWINRM_NEEDS, 'requests-kerberos', 'pyspnego', 'python-gssapi', 'pykrb5'];

const FILES = {
  '/etc/krb5.conf': `
[libdefaults]
  default_realm = LAB.TEST
  dns_lookup_kdc = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
[realms]
  LAB.TEST = {
    kdc = 127.0.0.1
    database_name = /lab/principals
    key_stash_file = /lab/stash
  }
`,
  // Debian's NTLM for Python takes MD4 from OpenSSL.
  '/lab/openssl.cnf': `
openssl_conf = start
[start]
providers = providers
[providers]
default = active
legacy = active
[active]
activate = 1
`,
};

describeWith({ root: true }, 'WinRM with pywinrm', () => {
  let machine, server, env, host, client;

  beforeAll(async () => {
    const prefix = condaEnvironment(...ANSIBLE, ...LIBRARIES);
    env = {
      PATH: `${prefix}/bin:${prefix}/sbin:${join(process.execPath, '..')}:/usr/local/bin:/usr/bin:/bin`,
      PYTHONPATH: pywinrm(),
      ...PWSH_ENV,
    };
    pwsh();
    machine = await Machine.throwaway();
    machine.write(FILES);
    await machine.sh(`ln -s ${pwsh()} /usr/local/bin/PowerShell`);
    [host, client] = ['host', 'client'].map((name) => {
      makeCertificate(machine.path('/lab'), name);
      return { cert: `/lab/${name}.pem`, key: `/lab/${name}.key` };
    });
    const kdc = `
      kdb5_util create -s -P master
      kadmin.local addprinc -pw ticket-please mira
      kadmin.local addprinc -randkey HTTP/localhost
      kadmin.local ktadd -k /etc/krb5.keytab HTTP/localhost
      krb5kdc`;
    await machine.sh(kdc, { env });
    server = winRmServer({ python: 'python', start: (argv) => machine.start(argv, { env }) });
  });

  afterAll(async () => {
    await server?.stop();
    await machine?.stop();
  });

  /** Names in `variables` get "ansible_winrm_". Gives what was printed, and the logins that the service saw. */
  async function greet(program, options, variables, more = {}) {
    const service = await server.serve({ offers: ['Negotiate', 'Kerberos', 'Basic'], ...options });
    const all = { user: 'win', password: PASSWORD, port: service.port, scheme: options.tls ? 'https' : 'http' };
    const given = Object.entries({ ...all, ca_trust_path: host.cert, ...variables });
    const extra = JSON.stringify(Object.fromEntries(given.map(([name, value]) => [`ansible_winrm_${name}`, value])));
    const argv = [program, '-i', '127.0.0.1,', 'all', '-c', 'winrm', '-e', extra, '-m', 'raw', '-a', 'echo (6 * 7)'];
    const { stdout, stderr } = await machine.execute(argv, { env: { ...env, ...more } });
    expect(service.violations()).toEqual([]);
    const logins = service.events.flatMap(({ login, sealed }) => (login ? login + (sealed ? ', sealed' : '') : []));
    return { output: stdout + stderr, logins: [...new Set(logins)] };
  }

  const greeted = (login) => ({
    output: expect.stringMatching(/^127.0.0.1 \| CHANGED \| rc=0 >>\n42\s+$/),
    logins: [login],
  });
  const KERBEROS = { user: 'mira@LAB.TEST', password: 'ticket-please', kerberos_hostname_override: 'localhost' };

  test.for(['ansible', 'fettle'])('%s logs in to the test server in each way', async (program) => {
    const md4 = program === 'ansible' ? { OPENSSL_CONF: '/lab/openssl.cnf', PYTHONWARNINGS: 'ignore' } : {};
    const ntlm = { transport: 'ntlm', user: 'plain', password: 'only-ascii' };
    expect(await greet(program, {}, ntlm, md4)).toEqual(greeted('ntlm, sealed'));
    expect(await greet(program, { tls: host }, ntlm, md4)).toEqual(greeted('ntlm'));
    expect(await greet(program, { tls: host }, { ...ntlm, transport: 'basic' })).toEqual(greeted('basic'));
    const certificate = { transport: 'certificate', cert_pem: client.cert, cert_key_pem: client.key };
    const asking = { tls: { ...host, clients: client.cert, only12: true } };
    expect(await greet(program, asking, certificate)).toEqual(greeted('certificate'));
    expect(await greet(program, { tls: host }, KERBEROS)).toEqual(greeted('kerberos'));
  });

  test('no ticket is left on the controller', async () => {
    const TMPDIR = await machine.sh('mktemp -d');
    expect(await greet('fettle', { tls: host }, KERBEROS, { TMPDIR })).toEqual(greeted('kerberos'));
    expect(await machine.sh(`ls -A ${TMPDIR}`)).toBe('');
  });

  test('a wrong Kerberos password is reported, and not shown', async () => {
    const { output, logins } = await greet('fettle', { tls: host }, { ...KERBEROS, password: 'mistaken' });
    expect([logins, output.includes('mistaken')]).toEqual([[], false]);
    expect(output).toMatch(/UNREACHABLE.*kerberos: .*Password incorrect/s);
  });

  test('nothing goes over HTTP when the Kerberos library cannot seal', async () => {
    const { output, logins } = await greet('fettle', { allowUnencrypted: true }, KERBEROS);
    expect(logins).toEqual([]);
    expect(output).toMatch(/UNREACHABLE.*kerberos: .*message encryption/s);
  });

  test('without ansible-core the next transport is tried, or the reason is given', async () => {
    const without = { FETTLE_ANSIBLE_CORE: 'none' };
    expect(await greet('fettle', {}, { transport: 'kerberos,ntlm' }, without)).toEqual(greeted('ntlm, sealed'));
    expect((await greet('fettle', {}, { transport: 'credssp' }, without)).output).toContain('needs ansible-core');
  });
});
