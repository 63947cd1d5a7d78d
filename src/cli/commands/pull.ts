import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { catalogued } from '../../builtins.ts';
import type { Settings } from '../../config/settings.ts';
import { ExitCode } from '../../diagnostics/diagnostic.ts';
import { runModule, runPlaybook } from '../../index.ts';
import { coreName } from '../../playbook/collections.ts';
import { formatEpoch } from '../../values/dates/strftime.ts';
import * as shared from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type FlagValues, integer, type Program, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import { choosePlaybooks, localNames } from '../pull/local-names.ts';
import { execute } from '../run/execute.ts';

const FLAGS = {
  url: text('-U, --url URL', 'the git repository that holds the playbooks'),
  directory: text('-d, --directory FOLDER', 'where to keep the checkout (default: ~/.ansible/pull/HOSTNAME)'),
  checkout: text('-C, --checkout REF', 'the branch, tag or commit'),
  onlyIfChanged: toggle('-o, --only-if-changed', 'run the playbook only if the checkout changed'),
  sleep: integer('-s, --sleep SECONDS', 'first wait for a random time, up to this long'),
  force: toggle('-f, --force', 'run the playbook even if the checkout could not be updated'),
  full: toggle('--full', 'clone the whole history'),
  clean: toggle('--clean', 'discard local changes to the checkout'),
  purge: toggle('--purge', 'remove the checkout afterwards'),
  trackSubmodules: toggle('--track-subs', 'update submodules to the tips of their branches'),
  verifyCommit: toggle('--verify-commit', "stop unless the commit's signature is good"),
  acceptHostKey: toggle('--accept-host-key', "accept the repository server's SSH key if it is unknown"),
  repositoryKind: text('-m, --module-name MODULE', 'the kind of repository; fettle has only git'),
  check: toggle('--check', shared.CHECK_FLAGS.check.help),
  diffAlways: toggle('--diff', shared.CHECK_FLAGS.diffAlways.help),
  ...shared.INVENTORY_FLAGS,
  ...shared.EXTRA_VARS_FLAGS,
  ...shared.TAG_FLAGS,
  ...shared.CONNECTION_FLAGS,
  ...shared.BECOME_PASSWORD_FLAGS,
  ...shared.VAULT_FLAGS,
  ...shared.MODULE_PATH_FLAGS,
  ...shared.VERBOSITY_FLAGS,
};

const CHECKOUT = catalogued().serving('checkout');

type PullFlags = FlagValues<typeof FLAGS>;

export default function define(program: Program, io: Io): void {
  program
    .description('Update a checkout of playbooks, and run one on this machine.')
    .argument('[playbook...]', 'paths in the repository (default: HOSTNAME.yml or local.yml)')
    .examples({ 'From cron: apply each new commit': `${program.name()} -U https://git.example.com/ops.git -o -s 300` })
    .run(FLAGS, (flags, playbooks) => pull(playbooks, flags, io));
}

async function pull(playbooks: string[], flags: PullFlags, io: Io): Promise<number> {
  const settings = await io.configure(flags);
  const { url, repositoryKind = CHECKOUT } = flags;
  if (!url) throw usageError('name the repository with -U');
  if (coreName(repositoryKind) !== CHECKOUT) {
    throw usageError(`fettle-pull does not support ${repositoryKind}`);
  }
  const names = await localNames();
  const folder = settings.config.path(flags.directory ?? join(settings.home, 'pull', names.full));

  io.display.print(`Starting Ansible Pull at ${timestamp()}`);
  if (flags.sleep) await pause(Math.round(Math.random() * flags.sleep), io);
  const { exitCode, changed } = await updateCheckout(url, folder, flags, settings, io);
  if (exitCode !== ExitCode.ok) {
    // A commit that failed its check may be in the checkout.
    if (!flags.force || flags.verifyCommit || io.wasInterrupted) return exitCode;
    io.report({ severity: 'warning', code: 'pull-stale', summary: 'the checkout was not updated; running it anyway' });
  } else if (flags.onlyIfChanged && !changed) {
    io.display.print('Repository has not changed, quitting.');
    return ExitCode.ok;
  }

  const chosen = choosePlaybooks(folder, playbooks, names);
  process.chdir(folder); // its ansible.cfg applies, and relative paths start there
  const local = { ...flags, transport: 'local', limit: flags.limit ?? names.all.join(',') };
  try {
    return await execute(local, await io.configure(local), io, (options) => runPlaybook(chosen, options));
  } finally {
    if (flags.purge) rmSync(folder, { recursive: true, force: true });
  }
}

async function updateCheckout(repo: string, dest: string, flags: PullFlags, settings: Settings, io: Io) {
  const args = {
    repo,
    dest,
    version: flags.checkout,
    depth: flags.full ? undefined : 1,
    force: flags.clean,
    track_submodules: flags.trackSubmodules,
    verify_commit: flags.verifyCommit,
    accept_hostkey: flags.acceptHostKey,
    key_file: flags.privateKeyFile && settings.privateKeyFile,
  };
  // The inventory and the vault passwords may be in the checkout, which is not there yet.
  const noVault = { vaultIdentityList: [], vaultPasswordFile: '', askVaultPass: false };
  const overrides = { ...noVault, inventory: ['localhost,'], transport: 'local', verbosity: flags.verbosity };
  const { display, secrets, signal } = io;
  const call = { pattern: 'localhost', module: `ansible.builtin.${CHECKOUT}`, args };
  const { exitCode, stats } = await runModule(call, { settings: overrides, display, secrets, signal });
  return { exitCode, changed: Boolean(stats.hosts.get('localhost')?.changed) };
}

async function pause(seconds: number, { display }: Io): Promise<void> {
  display.print(`Sleeping for ${seconds} seconds...`);
  display.flush();
  await setTimeout(seconds * 1000);
}

const timestamp = () => formatEpoch('%Y-%m-%d %H:%M:%S', Date.now() / 1000);
