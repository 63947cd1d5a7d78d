import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { locate, type Span, unlessRefused } from '../../diagnostics/diagnostic.ts';
import { nameSome } from '../../diagnostics/wording.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { chunksOf, entriesOf, isFolder, isInside, statusOf } from '../../machine/file-system.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import type { Task } from '../../playbook/task.ts';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import type { PlaybookSource } from '../run/playbook-sources.ts';
import type { Run } from '../run/run.ts';
import { digestOf } from '../saved/digest.ts';

type Digests = Readonly<Record<string, string>>;

/** What a plan was made from. */
export interface Inputs {
  readonly choices: Digests;
  /** Layers of variables, and those that each host has, by their place in that list. */
  readonly layers: readonly Digests[];
  readonly hosts: Readonly<Record<string, readonly number[]>>;
  /** Those of playbooks and roles. */
  readonly folders: readonly string[];
  /** Files and folders that tasks send to hosts, where the plan could not compare what arrives. */
  readonly sources?: readonly string[];
  readonly files: Digests;
}

/** What playbooks and roles keep beside them. A task that the plan could not try may use any of it. */
const PARTS = /^(tasks|handlers|vars|defaults|meta|templates|files|library|module_utils|\w+_plugins)$/;
/** These say where the project lies. */
const LOCATIONS = ['inventory_file', 'inventory_dir'];
const HOME = '{home}/';
const MOST_HOSTS_NAMED = 5;

/** Takes stock of a run's inputs. Paths count from the first playbook, so that the project may lie elsewhere later. */
export class Stocktaking {
  /** The files of the inventory and of `-e`, which count by their values. */
  readonly #readEarly: ReadonlySet<string>;
  readonly #places = new WeakMap<Span, string>();
  readonly #sources = new Set<string>();
  #base = '';
  #start: Omit<Inputs, 'folders' | 'files'> = { choices: {}, layers: [], hosts: {} };

  constructor(private readonly run: Run) {
    this.#readEarly = new Set(run.project.files.paths());
  }

  /** Before any task has set a variable or added a host. */
  async begin(sources: readonly PlaybookSource[], playbooks: readonly Playbook[]): Promise<void> {
    const { project, options, variables } = this.run;
    const { settings } = project;
    const [first] = playbooks;
    this.#base = first?.path ? dirname(resolve(settings.config.cwd, first.path)) : variables.playFolder;
    const choices = {
      'the playbooks': [
        playbooks.map(({ path }) => path && this.#label(path)),
        sources.filter((one) => typeof one !== 'string'),
      ],
      'the tags': [options.tags ?? settings.tagsRun, options.skipTags ?? settings.tagsSkip],
      'the limits for localhost': this.run.select('all').includes('localhost'),
      'the tasks to start at': options.startAtTask,
      'the settings for handlers': settings.forceHandlers,
      'the settings for logging in': [settings.transport, settings.remoteUser, settings.remotePort],
      'the settings for become': [settings.become, settings.becomeUser, settings.becomeMethod],
    };
    this.#start = { choices: digestsOf(Object.entries(choices)), ...(await this.#variables(playbooks)) };
  }

  addSource(path: string): void {
    this.#sources.add(this.#label(path));
  }

  /** Once the plan has read all that it will. */
  inputs(): Inputs {
    const folders = this.run.project.plugins.finder.folders().map((folder) => this.#label(folder));
    const sources = [...this.#sources];
    return { ...this.#start, folders, sources, files: this.#files(folders, sources) };
  }

  /** One line for each way in which this run is not the planned one. */
  differencesFrom(planned: Inputs): string[] {
    const { folders, sources = [], files: before } = planned;
    const now = this.#files(folders, [...sources, ...Object.keys(before)]);
    const state = (file: string) => (!(file in before) ? 'is new' : file in now ? 'has changed' : 'is gone');
    return [
      ...differing(planned.choices, this.#start.choices).map((choice) => `${choice} are not the same`),
      ...hostDifferences(planned, this.#start),
      ...differing(before, now).map((file) => `${file} ${state(file)}`),
    ];
  }

  placeOf({ span }: Task): string | undefined {
    return span && getOrAdd(this.#places, span, () => `${this.#label(span.file.path)}:${locate(span).line}`);
  }

  async #variables(playbooks: readonly Playbook[]): Promise<Pick<Inputs, 'layers' | 'hosts'>> {
    const { variables } = this.run;
    const { playFolder } = variables;
    const [places, hosts] = [new Map<Dict, number>(), new Map<string, number[]>()];
    for (const folder of new Set(playbooks.flatMap(({ plays }) => plays.map((play) => play.folder)))) {
      await variables.enterFolder(folder);
      for (const name of new Set([...this.run.select('all'), 'localhost'])) {
        const layers = variables.scope({ host: variables.delegate(name) }).layers();
        getOrAdd(hosts, name, () => []).push(
          ...layers.map(({ values }) => getOrAdd(places, values, () => places.size)),
        );
      }
    }
    variables.playFolder = playFolder;
    const named = (values: Dict) => Array.from(values, ([name, value]) => [str(name), value] as const);
    const layers = Array.from(places.keys(), (values) =>
      digestsOf(named(values).filter(([name]) => !LOCATIONS.includes(name))),
    );
    return { layers, hosts: Object.fromEntries(hosts) };
  }

  #files(folders: readonly string[], others: readonly string[]): Digests {
    const parts = folders
      .map((label) => this.#path(label))
      .flatMap((folder) => entriesOf(folder).flatMap(({ name }) => (PARTS.test(name) ? join(folder, name) : [])));
    const read = this.run.project.files.paths().filter((path) => !this.#readEarly.has(path));
    const paths = [...read, ...others.map((label) => this.#path(label)), ...parts].flatMap((path) => filesIn(path, []));
    // A pipe can be read only once.
    const regular = [...new Set(paths)].filter((path) => statusOf(path)?.isFile());
    return Object.fromEntries(regular.map((path) => [this.#label(path), unlessRefused(() => checksumOf(path)) ?? '']));
  }

  #label(path: string): string {
    const { home, config } = this.run.project.settings;
    const whole = resolve(config.cwd, path);
    return isInside(home, whole) ? HOME + relative(home, whole) : relative(this.#base, whole);
  }

  #path(label: string): string {
    const { home } = this.run.project.settings;
    return label.startsWith(HOME) ? join(home, label.slice(HOME.length)) : resolve(this.#base, label);
  }
}

const digestsOf = (entries: readonly (readonly [string, unknown])[]): Digests =>
  Object.fromEntries(entries.map(([name, value]) => [name, digestOf(value)]));

const differing = (one: Digests, other: Digests) =>
  Object.keys({ ...one, ...other }).filter((name) => one[name] !== other[name]);

function filesIn(path: string, above: readonly string[]): string[] {
  if (!isFolder(path)) return [path];
  const real = realpathSync(path);
  if (above.includes(real)) return [];
  const entries = entriesOf(path).filter(({ name }) => !['__pycache__', '.git', 'node_modules'].includes(name));
  return entries.flatMap(({ name }) => filesIn(join(path, name), [...above, real]));
}

function checksumOf(path: string): string {
  const hash = createHash('sha256');
  for (const chunk of chunksOf(path)) hash.update(chunk);
  return hash.digest('base64url');
}

type Variables = Pick<Inputs, 'layers' | 'hosts'>;

function hostDifferences(planned: Variables, now: Variables): string[] {
  const hostsByDifference = new Map<string, string[]>();
  for (const host of Object.keys({ ...planned.hosts, ...now.hosts })) {
    const [before, after] = [definitionsOf(planned, host), definitionsOf(now, host)];
    const found =
      before && after
        ? differing(before, after).map((name) => `the variable ${name} is not the same for`)
        : [before ? 'this run lacks' : 'the plan was not made for'];
    for (const difference of found) getOrAdd(hostsByDifference, difference, () => []).push(host);
  }
  // The implicit localhost is always among them, and gets the extra variables too.
  const named = (hosts: string[]) => (hosts.length > 1 ? hosts.filter((host) => host !== 'localhost') : hosts);
  return Array.from(
    hostsByDifference,
    ([difference, hosts]) => `${difference} ${nameSome(named(hosts), MOST_HOSTS_NAMED)}`,
  );
}

function definitionsOf({ layers, hosts }: Variables, host: string): Digests | undefined {
  if (!Object.hasOwn(hosts, host)) return undefined;
  const joined: Record<string, string> = Object.create(null);
  for (const place of hosts[host] ?? []) {
    for (const [name, digest] of Object.entries(layers[place] ?? {})) joined[name] = (joined[name] ?? '') + digest;
  }
  return joined;
}
