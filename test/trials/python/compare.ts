// Compares real collections' Python modules with Ansible, as root: jiti test/trials/python/compare.ts ANSIBLE_BIN
// ANSIBLE_BIN belongs to the `ansible` distribution. fettle runs twice: with its ansible-core, and with only its collections.
import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { installPackages } from '../../support/debian.ts';
import { Machine } from '../../support/machine.ts';
import { COLLECTION_TASKS, CORE_TASKS, SETUP } from './tasks.ts';

const bin = resolve(process.argv[2]);
const packages = execFileSync(join(bin, 'python'), ['-c', 'import site; print(site.getsitepackages()[0])'])
  .toString()
  .trim();
const LIBRARIES = ['psycopg2', 'cryptography', 'pexpect', 'lxml', 'passlib', 'bcrypt', 'pkg-resources'];
installPackages(['postgresql', 'subversion', 'iptables', 'sudo', 'cron', 'git', 'libcap2-bin', 'openssh-client']);
installPackages(LIBRARIES.map((name) => `python3-${name}`));

/** These differ from one run to the next. */
const VARYING = /^(start|end|delta|fingerprint|public_key|public_key_\w+|execution_time_ms|python_system_path)$/;
const DD_SPEED = /copied, [^"\\]*/g;
const MODES = [{ check_mode: true }, {}, {}];

const nameOf = (task) => Object.keys(task).find((key) => !key.startsWith('become'));
const stepsOf = (tasks) =>
  tasks.flatMap((task) =>
    /^(shell|command|debug)$/.test(nameOf(task)) ? [task] : MODES.map((mode) => ({ ...task, ...mode })),
  );

async function resultsOf(program, steps, env) {
  const machine = await Machine.throwaway();
  const save = { copy: { dest: '/play/results', content: `{{ [${steps.map((_, i) => `r${i}`)}] | to_json }}` } };
  const tasks = [...steps.map((step, i) => ({ ...step, register: `r${i}`, ignore_errors: true })), save];
  machine.write({ '/play/site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]) });
  try {
    await machine.sh(SETUP);
    const shared = { ANSIBLE_PIPELINING: 'true', ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3' };
    await machine.sh(`${program} -i box, -c local site.yml </dev/null 2>&1 | cat >log`, {
      cwd: '/play',
      env: { ...shared, ...env },
    });
    return JSON.parse(machine.read('/play/results').replace(DD_SPEED, ''), (key, value) =>
      VARYING.test(key) ? undefined : value,
    );
  } finally {
    await machine.stop();
  }
}

function compare(label, steps, own, reference) {
  const differing = steps.flatMap((step, i) => {
    const keys = Object.keys({ ...own[i], ...reference[i] }).filter(
      (key) => !isDeepStrictEqual(own[i][key], reference[i][key]),
    );
    const show = (result) => JSON.stringify(keys.map((key) => result[key])).slice(0, 400);
    return keys.length > 0
      ? [`${nameOf(step)} (${keys})\n  fettle  ${show(own[i])}\n  Ansible ${show(reference[i])}`]
      : [];
  });
  console.log(
    [`${label}: ${steps.length - differing.length} of ${steps.length} results are the same`, ...differing].join('\n'),
  );
  if (differing.length > 0) process.exitCode = 1;
}

const [ofCollections, all] = [stepsOf(COLLECTION_TASKS), stepsOf([...COLLECTION_TASKS, ...CORE_TASKS])];
const fettle = resolve(import.meta.dirname, '../../../bin/fettle-playbook.js');
const [reference, withCore, withoutCore] = await Promise.all([
  resultsOf(join(bin, 'ansible-playbook'), all),
  resultsOf(fettle, all, { FETTLE_ANSIBLE_CORE: packages, FETTLE_PYTHON_MODULES: 'lineinfile' }),
  resultsOf(fettle, ofCollections, { FETTLE_ANSIBLE_CORE: 'none', ANSIBLE_COLLECTIONS_PATH: packages }),
]);
const failures = all.flatMap((step, i) => (reference[i].failed ? [`${nameOf(step)}: ${reference[i].msg}`] : []));
console.log(['Failures under Ansible too:', ...new Set(failures)].join('\n  '));
compare('With ansible-core', all, withCore, reference);
compare('Without it', ofCollections, withoutCore, reference);
