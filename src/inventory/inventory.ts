import type { Settings } from '../config/settings.ts';
import { FettleError, type Report } from '../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../diagnostics/limits.ts';
import { Template } from '../values/deferred.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { positionsOf, setPositions } from '../values/positions.ts';
import { repr, str } from '../values/repr.ts';
import { type Dict, isDict } from '../values/value.ts';
import { Group, reachable } from './group.ts';
import { acceptGroupName } from './group-name.ts';
import { type HostSource, InventoryHost } from './host.ts';
import { Membership } from './membership.ts';

const LOCAL_NAMES = new Set(['localhost', '127.0.0.1', '::1']);
const PRIORITY = 'ansible_group_priority';

/** Hosts and groups. After adding to it, call `reconcile`. */
export class Inventory {
  readonly #hosts = new Map<string, InventoryHost>();
  readonly #groups = new Map<string, Group>();
  readonly #unreconciled = new Set<InventoryHost | Group>();
  readonly #memberships = new Map<string, Membership>();
  #membershipOfParents = new WeakMap<readonly Group[], Membership>();
  #hostNamesByGroup: Dict | undefined;
  #localhost: InventoryHost | undefined;

  /** The source being read, which new hosts remember. */
  currentSource: HostSource | undefined;

  constructor(
    /** Absolute paths, and lists of hosts as they were given. */
    readonly sources: readonly string[],
    readonly settings: Pick<Settings, 'forceValidGroupNames' | 'hostPatternMismatch'>,
    readonly report: Report,
  ) {
    this.clear();
  }

  /** Without the implicit localhost. */
  get hosts(): ReadonlyMap<string, InventoryHost> {
    return this.#hosts;
  }

  get groups(): ReadonlyMap<string, Group> {
    return this.#groups;
  }

  get all(): Group {
    return this.addGroup('all');
  }

  /** Every name for the local machine finds the first such host listed, or else the implicit localhost. */
  host(name: string): InventoryHost | undefined {
    const listed = this.#hosts.get(name);
    if (listed || !LOCAL_NAMES.has(name)) return listed;
    this.#localhost ??= implicitLocalhost(name);
    return this.#localhost;
  }

  /** The value of the `groups` variable. It is the same dict until the inventory changes. */
  get hostNamesByGroup(): Dict {
    this.#hostNamesByGroup ??= new Map(
      Array.from(this.#groups, ([name, group]) => [name, Array.from(group.allHosts(), (host) => host.name)]),
    );
    return this.#hostNamesByGroup;
  }

  membership({ parents }: InventoryHost): Membership {
    let membership = this.#membershipOfParents.get(parents);
    if (membership) return membership;
    const key = parents.map((group) => group.name).join('\0');
    membership = this.#memberships.get(key) ?? new Membership(parents);
    this.#memberships.set(key, membership);
    this.#membershipOfParents.set(parents, membership);
    return membership;
  }

  /** By the name that a source wrote, which `force_valid_group_names` may have changed. */
  findGroup(written: string): Group | undefined {
    return this.#groups.get(written) ?? this.#groups.get(this.#groupName(written));
  }

  /** The group of that name, made if it is new. */
  addGroup(written: string): Group {
    const known = this.findGroup(written);
    if (known) return known;
    if (written === '') throw new FettleError({ code: 'empty-name', summary: 'a group needs a name' });
    const group = new Group(this.#groupName(written));
    this.#groups.set(group.name, group);
    this.#touch(group);
    return group;
  }

  /** The host of that name, made if it is new. As in Ansible, only a new host takes the port. */
  addHost(name: string, group?: Group, port?: number): InventoryHost {
    const host = this.#hosts.get(name) ?? this.#newHost(name, port);
    if (group) this.join(host, group);
    return host;
  }

  join(host: InventoryHost, group: Group): void {
    if (group.hosts.has(host)) return;
    group.hosts.add(host);
    host.parents = host.parents.length === 0 ? group.alone : host.parents.concat(group);
    this.#touch(host);
  }

  addChild(parent: Group, child: Group): void {
    if (parent.children.has(child)) return;
    if (child.name === 'all' || reachable([parent], 'parents').has(child)) {
      const summary = `the group ${child.name} cannot be a child of ${parent.name}, because it would contain itself`;
      throw new FettleError({ code: 'group-cycle', summary });
    }
    parent.children.add(child);
    child.parents.add(parent);
    this.#touch(child);
    if (parent.name === 'all') return;
    deepen(child, parent.depth + 1);
    this.#forgetMemberships();
  }

  /** The dict is kept as it is, so that it can be shared and its positions stay known. */
  setVariables(target: InventoryHost | Group, variables: Dict | PlainObject): void {
    const dict = isDict(variables) ? variables : fromPlain(variables);
    if (dict.size === 0) return;
    target.variables = target.variables.concat(target.kind === 'group' ? takePriority(target, dict) : dict);
    if (target.kind === 'group') this.#forgetMemberships();
  }

  /** Puts groups with no parent under `all`, and keeps `ungrouped` for the hosts that are in no other group. */
  reconcile(): void {
    const ungrouped = this.addGroup('ungrouped');
    for (const entry of this.#unreconciled) {
      if (entry.kind === 'group') {
        if (entry.parents.size === 0 && entry.name !== 'all') this.addChild(this.all, entry);
      } else if (entry.parents.every((group) => group === ungrouped || group.name === 'all')) {
        this.join(entry, ungrouped);
      } else if (ungrouped.hosts.delete(entry)) {
        entry.parents = entry.parents.filter((group) => group !== ungrouped);
        this.#hostNamesByGroup = undefined;
      }
    }
    this.#unreconciled.clear();
  }

  /** Forgets every host and group. */
  clear(): void {
    this.#hosts.clear();
    this.#groups.clear();
    this.#unreconciled.clear();
    this.#localhost = undefined;
    this.#forgetMemberships();
    this.addChild(this.all, this.addGroup('ungrouped'));
  }

  #groupName(written: string): string {
    return acceptGroupName(written, this.settings.forceValidGroupNames, this.report);
  }

  #newHost(name: string, port: number | undefined): InventoryHost {
    if (name === '') throw new FettleError({ code: 'empty-name', summary: 'a host needs a name' });
    const host = new InventoryHost(name, this.currentSource);
    if (port) host.variables = [new Map([['ansible_port', port]])];
    this.#hosts.set(name, host);
    if (LOCAL_NAMES.has(name) && (!this.#localhost || this.#localhost.implicit)) this.#localhost = host;
    this.#touch(host);
    return host;
  }

  #touch(entry: InventoryHost | Group): void {
    this.#unreconciled.add(entry);
    this.#hostNamesByGroup = undefined;
  }

  #forgetMemberships(): void {
    if (this.#memberships.size === 0) return;
    this.#memberships.clear();
    this.#membershipOfParents = new WeakMap();
  }
}

function implicitLocalhost(name: string): InventoryHost {
  const host = new InventoryHost(name, undefined, true);
  const python = new Template('{{ ansible_playbook_python }}');
  host.variables = [fromPlain({ ansible_connection: 'local', ansible_python_interpreter: python })];
  return host;
}

function deepen(group: Group, depth: number): void {
  if (group.depth >= depth) return;
  if (depth > MAX_NESTING) {
    throw new FettleError({ code: 'too-deep', summary: `groups are nested more than ${MAX_NESTING} deep` });
  }
  group.depth = depth;
  for (const child of group.children) deepen(child, depth + 1);
}

/** The priority is a property of the group, and no host sees it as a variable. */
function takePriority(group: Group, variables: Dict): Dict {
  const priority = variables.get(PRIORITY);
  if (priority === undefined) return variables;
  const positions = positionsOf(variables);
  group.priority = Math.trunc(Number(str(priority)));
  if (Number.isNaN(group.priority)) {
    const summary = `${PRIORITY} must be an integer, not ${repr(priority)}`;
    throw new FettleError({ code: 'bad-group-priority', summary, span: positions?.valueSpan(PRIORITY) });
  }
  const rest = new Map(variables);
  rest.delete(PRIORITY);
  if (positions) setPositions(rest, positions);
  return rest;
}
