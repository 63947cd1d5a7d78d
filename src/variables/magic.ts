import { NO_EFFECT } from '../config/table/no-effect.ts';
import { withNames } from '../config/table/spec.ts';
import type { Lineage } from '../playbook/lineage.ts';
import type { Play } from '../playbook/play.ts';
import type { Role } from '../playbook/role.ts';
import type { LayeredScope } from '../scopes/scope.ts';
import type { Scope } from '../template/model/contracts.ts';
import { Deferred } from '../values/deferred.ts';
import { fromPlain } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import type { VariableManager, View } from './manager.ts';

/** What the computed variables are worked out from. */
export interface MagicSource extends View {
  readonly manager: VariableManager;
  scope(): LayeredScope;
}

type Table = Readonly<Record<string, (source: MagicSource) => Value | undefined>>;

const names = (roles: readonly Role[]) => roles.map((role) => role.name);
const dependencies = (play: Play) => [...new Set(names(play.roles.flatMap((role) => role.allDependencies)))];
const includers = ({ lineage }: View) => {
  const chain = lineage?.role ? [lineage.role, ...lineage.role.ancestors] : [];
  const parents = chain.flatMap(({ parts }) => (parts.included && parts.parent ? [parts.parent] : []));
  return parents.length > 0 ? parents : undefined;
};

/** The folders where a task's files are looked for, best first. */
export function searchPath(lineage: Lineage | undefined, playFolder: string): string[] {
  const roles = lineage?.role ? [lineage.role, ...lineage.role.ancestors] : [];
  return [...new Set([...roles.map((role) => role.path), ...(lineage?.folders.slice(0, 1) ?? []), playFolder])];
}

function describeVersion(full: string): Value {
  const [major = 0, minor = 0, revision = 0] = full.split('.').map((part) => Number.parseInt(part, 10) || 0);
  return fromPlain({ full, major, minor, revision, string: full });
}

const MAGIC: Table = {
  inventory_hostname: ({ host }) => host?.name,
  inventory_hostname_short: ({ host }) => host?.shortName,
  group_names: ({ host, manager }) => host && manager.inventory.membership(host).names,
  groups: ({ manager }) => manager.inventory.hostNamesByGroup,
  hostvars: ({ manager }) => manager.hostvars.all,
  vars: ({ play, manager, scope }) => play && manager.project.templar(scope()).view(),

  playbook_dir: ({ play, manager }) => play?.play.folder ?? manager.playFolder,
  ansible_search_path: ({ play, lineage }) => play && searchPath(lineage, play.play.folder),
  ansible_check_mode: ({ manager }) => manager.run.check,
  ansible_diff_mode: ({ manager }) => manager.run.diff,
  ansible_limit: ({ manager }) => manager.run.options.limit,
  ansible_run_tags: ({ manager }) => [...manager.run.tags.only],
  ansible_skip_tags: ({ manager }) => [...manager.run.tags.skip],
  ansible_config_file: ({ manager }) => manager.project.settings.config.file?.path ?? null,
  ansible_forks: ({ manager }) => manager.project.settings.forks,
  ansible_inventory_sources: ({ manager }) => [...manager.inventory.sources],
  ansible_verbosity: ({ manager }) => manager.project.settings.verbosity,
  ansible_version: ({ manager }) => describeVersion(manager.project.settings.ansibleVersion),
  ansible_playbook_python: ({ manager }) => manager.controllerPython,

  ansible_play_name: ({ play }) => play?.play.name,
  ansible_play_hosts_all: ({ play }) => play?.hosts?.all,
  ansible_play_hosts: ({ play }) => play?.hosts?.active,
  ansible_play_batch: ({ play }) => play?.hosts?.activeInBatch,
  play_hosts: ({ play }) => play?.hosts?.activeInBatch,

  role_names: ({ play }) => play && names(play.play.roles),
  ansible_play_role_names: ({ play }) => play && names(play.play.roles),
  ansible_dependent_role_names: ({ play }) => play && dependencies(play.play),
  ansible_role_names: ({ play }) => play && [...new Set([...dependencies(play.play), ...names(play.play.roles)])],
  role_name: ({ lineage }) => lineage?.role?.parts.shortName,
  role_path: ({ lineage }) => lineage?.role?.path,
  role_uuid: ({ lineage }) => lineage?.role?.parts.id,
  ansible_role_name: ({ lineage }) => lineage?.role?.name,
  ansible_collection_name: ({ lineage }) => lineage?.role && (lineage.role.parts.collection ?? null),
  ansible_parent_role_names: (source) => includers(source)?.map((role) => role.name),
  ansible_parent_role_paths: (source) => includers(source)?.map((role) => role.path),
};

/** Tasks can read how they connect under both spellings, even when a keyword, a flag or a default decided it. */
function connectionVariable(spellings: readonly string[], otherwise: Table[string]): Table {
  const read: Table[string] = (source) => {
    const { play, lineage, host, delegate, manager } = source;
    if (!lineage || !host) return undefined;
    if (delegate && delegate !== host) {
      const templar = manager.project.templar(manager.scope({ host: delegate, play, lineage, delegator: host }));
      return spellings.map((name) => templar.variable(name)).find((value) => value !== undefined);
    }
    // A template may well be reading the other spelling, as in `ansible_port: "{{ ansible_ssh_port | default(22) }}"`.
    const written = spellings.map((name) => source.scope().defined(name)).find((value) => value !== undefined);
    return written instanceof Deferred ? undefined : (written ?? otherwise(source));
  };
  return Object.fromEntries(spellings.map((name) => [name, read]));
}

const literal = (keyword: { value: Value } | undefined) =>
  keyword?.value instanceof Deferred ? undefined : keyword?.value;

const taskSetting =
  (name: 'timeout' | 'executable'): Table[string] =>
  ({ lineage, host, manager }) =>
    lineage && host && manager.project.settings[name];

function unusedSetting({ project }: VariableManager, name: string): Value | undefined {
  const row = NO_EFFECT[name];
  return row && fromPlain(project.settings.config.read(withNames(name, row)) ?? null);
}

const FALLBACK: Table = {
  ...connectionVariable(['ansible_host', 'ansible_ssh_host'], ({ host }) => host?.name),
  ...connectionVariable(['ansible_user', 'ansible_ssh_user'], ({ lineage, manager }) =>
    lineage?.keywords.remote_user ? literal(lineage.keywords.remote_user) : manager.project.settings.remoteUser,
  ),
  ...connectionVariable(['ansible_port', 'ansible_ssh_port'], ({ lineage, manager }) =>
    lineage?.keywords.port ? literal(lineage.keywords.port) : manager.project.settings.remotePort,
  ),
  ...connectionVariable(['ansible_connection'], ({ lineage, manager }) =>
    lineage?.keywords.connection ? literal(lineage.keywords.connection) : manager.project.settings.transport,
  ),
  ansible_timeout: taskSetting('timeout'),
  ansible_ssh_timeout: taskSetting('timeout'),
  ansible_shell_executable: taskSetting('executable'),
  ...connectionVariable(['ansible_pipelining', 'ansible_ssh_pipelining'], ({ manager }) =>
    unusedSetting(manager, 'pipelining'),
  ),
  ...connectionVariable(['ansible_module_compression'], ({ manager }) => unusedSetting(manager, 'moduleCompression')),
  ansible_current_hosts: ({ play }) => play?.hosts?.active,
  ansible_failed_hosts: ({ play }) => play?.hosts?.lost,
  ansible_delegated_vars: ({ delegate, host, play, lineage, manager }) => {
    if (!delegate || !host) return undefined;
    const own = new Map([['inventory_hostname', host.name]]);
    const scope = manager.scope({ host: delegate, play, lineage, delegator: host }, own);
    return new Map([[delegate.name, manager.project.templar(scope).view()]]);
  },
  environment: ({ lineage }) => lineage?.environment.map(({ value }) => value),
};

class Computed implements Scope {
  constructor(
    private readonly table: ReadonlyMap<string, Table[string]>,
    private readonly source: MagicSource,
  ) {}

  get(name: string): Value | undefined {
    return this.table.get(name)?.(this.source);
  }

  /** `vars`, and `hostvars` within one of its own entries, are left out: they would hold themselves. */
  names(): string[] {
    const hidden = this.source.play ? ['vars'] : ['vars', 'hostvars'];
    return [...this.table.keys()].filter((name) => !hidden.includes(name) && this.get(name) !== undefined);
  }
}

const [magic, fallback] = [new Map(Object.entries(MAGIC)), new Map(Object.entries(FALLBACK))];

export const magicVariables = (source: MagicSource): Scope => new Computed(magic, source);
export const fallbackVariables = (source: MagicSource): Scope => new Computed(fallback, source);
