import type { SettingOverrides } from '../../config/settings.ts';
import { inWorkshop, type Workshop } from '../../galaxy/shared/workshop.ts';
import type { Io } from '../frame/io.ts';
import type { Program } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import { build, initCollection, initRole } from '../galaxy/create.ts';
import * as flags from '../galaxy/flags.ts';
import { listCollections, listRoles, removeRoles, verifyCollections } from '../galaxy/inspect.ts';
import { download, install } from '../galaxy/install.ts';

const UNSUPPORTED = { role: ['search', 'info', 'import', 'delete', 'setup'], collection: ['publish'] };

export default function define(program: Program, io: Io): void {
  program.option('-v, --verbose', 'is accepted here, but counts only after the action');
  program.description('Install, list and create roles and collections.').examples({
    'Install the roles and collections that a project needs': `${program.name()} install -r requirements.yml`,
    'Install a role from git': `${program.name()} role install git+https://git.example.com/web.git,v1.2,web`,
    'Start a role': `${program.name()} role init roles/web`,
  });
  defineRoleActions(program, io);
  defineRoleActions(program.command('role').description('work with roles (the default)'), io, 'role');
  defineCollectionActions(program.command('collection').description('work with collections'), io);
}

function defineRoleActions(parent: Program, io: Io, kind?: 'role'): void {
  const action = actionsOf(parent);
  const both = kind ? 'install roles' : 'install roles, and the collections of a requirements file';
  action('install [roles...]', both).run(flags.ROLE_INSTALL, working(io, install(kind)));
  action('list [role]', 'list installed roles').run({ ...flags.ROLES_PATH, ...flags.COMMON }, working(io, listRoles));
  action('remove <roles...>', 'remove roles').run({ ...flags.ROLES_PATH, ...flags.COMMON }, working(io, removeRoles));
  action('init <role>', 'start a role').run(flags.ROLE_INIT, working(io, initRole));
  refuse(parent, UNSUPPORTED.role);
}

function defineCollectionActions(parent: Program, io: Io): void {
  const action = actionsOf(parent);
  action('install [collections...]', 'install collections').run(
    flags.COLLECTION_INSTALL,
    working(io, install('collection')),
  );
  action('list [collection]', 'list installed collections').run(flags.COLLECTION_LIST, working(io, listCollections));
  action('download [collections...]', 'save archives to install offline').run(flags.DOWNLOAD, working(io, download));
  action('verify [collections...]', 'look for altered files').run(flags.VERIFY, working(io, verifyCollections));
  action('init <collection>', 'start a collection').run(flags.COLLECTION_INIT, working(io, initCollection));
  action('build [folders...]', 'pack collections into archives').run(flags.BUILD, working(io, build));
  refuse(parent, UNSUPPORTED.collection);
}

const actionsOf = (parent: Program) => (usage: string, purpose: string) => parent.command(usage).description(purpose);

function working<Flags>(io: Io, work: (flags: Flags, operands: string[], workshop: Workshop) => Promise<void>) {
  return async (given: Flags & SettingOverrides, operands: string[]) => {
    const say = (message: string) => {
      io.display.print(message);
      io.display.flush();
    };
    const parts = {
      settings: await io.configure(given),
      secrets: io.secrets,
      report: io.report,
      signal: io.signal,
      say,
    };
    await inWorkshop(parts, (workshop) => work(given, operands, workshop));
  };
}

function refuse(parent: Program, words: string[]): void {
  for (const word of words) {
    parent
      .command(`${word} [arguments...]`, { hidden: true })
      .allowUnknownOption()
      .action(() =>
        Promise.reject(usageError(`fettle-galaxy does not support "${word}"`, 'use ansible-galaxy for it')),
      );
  }
}
