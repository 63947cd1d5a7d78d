import { linesOf, missingProgram, NOT_FOUND_RC, notUnderstood } from 'fettle/internal';
import { fnmatch, ModuleFailure, type ReadOnlyHost, type Reply, sh } from 'fettle/plugin';
import { isGlob } from '../shared/names.ts';
import { compareRpmVersions } from './version.ts';

export interface Rpm {
  readonly name: string;
  /** Null when the package has none, which counts as 0. */
  readonly epoch: number | null;
  readonly version: string;
  readonly release: string;
  readonly arch: string | null;
}

const FORMAT = '%{NAME}\\t%{EPOCH}\\t%{VERSION}\\t%{RELEASE}\\t%{ARCH}\\n';

export const evrOf = ({ epoch, version, release }: Rpm): string => `${epoch ? `${epoch}:` : ''}${version}-${release}`;
export const nevraOf = (rpm: Rpm): string => `${rpm.name}-${evrOf(rpm)}.${rpm.arch}`;

/** The packages that are installed on a host, or under another root of it. */
export class RpmDatabase {
  constructor(
    private readonly host: ReadOnlyHost,
    private readonly root = '/',
  ) {}

  all(): Promise<Rpm[]> {
    return this.#query(['-a']);
  }

  /** For each spec, the installed packages that it names or that provide it. One program, if all are there by name. */
  async matching(specs: readonly string[]): Promise<Map<string, Rpm[]>> {
    if (specs.length === 0) return new Map();
    const known = await (specs.some(isGlob)
      ? this.all()
      : this.#query(['--', ...specs.map((spec) => parseRange(spec).name)]));
    const entries = specs.map(async (spec) => {
      const named = known.filter((rpm) => matches(rpm, spec));
      const mayBeProvided = named.length === 0 && !isGlob(spec) && !parseRange(spec).operator;
      return [spec, mayBeProvided ? await this.#query(['--whatprovides', '--', spec]) : named] as const;
    });
    return new Map(await Promise.all(entries));
  }

  /** The package in a file, and the installed ones of its name and architecture. */
  async compareFile(path: string): Promise<{ rpm: Rpm; installed: Rpm[] }> {
    const [rpm] = await this.#query(['-p', '--', path]);
    if (!rpm) throw new ModuleFailure(`Could not open: ${path} is missing, or is not an RPM package`);
    const installed = await this.#query(['--', rpm.name]);
    return { rpm, installed: installed.filter(({ name, arch }) => name === rpm.name && arch === rpm.arch) };
  }

  async #query(words: readonly string[]): Promise<Rpm[]> {
    const flags = [...(this.root === '/' ? [] : ['--root', this.root]), '--nodigest', '--nosignature', '--nomanifest'];
    const reply = await this.host.probe(sh`exec rpm -q ${flags} --qf ${FORMAT} ${words}`);
    // A root that is still to be filled has no database.
    if (reply.rc !== 0 && reply.rc !== NOT_FOUND_RC && this.root !== '/' && !(await this.#hasDatabase())) return [];
    const rpms = linesOf(reply.stdout).flatMap(parseRow);
    if (words[0] === '-p' && reply.rc !== NOT_FOUND_RC) return rpms;
    checkAnswer(reply, rpms.length > 0 || (words[0] === '-a' && reply.stdout.length === 0));
    return rpms;
  }

  async #hasDatabase(): Promise<boolean> {
    return (await this.host.probe(sh`set -- ${this.root}"$(rpm -E %_dbpath)"/*; [ -e "$1" ]`)).rc === 0;
  }
}

const NOT_INSTALLED =
  /^(package .* is not installed|no package provides .*|error: file .*: No such file or directory)$/m;

/** The exit code of `rpm -q` only counts the names that were not found, and a damaged database finds none. */
export function checkAnswer(reply: Reply, wasRead: boolean): void {
  if (reply.rc === NOT_FOUND_RC) throw missingProgram('rpm');
  const { stdout, stderr } = reply;
  const isError = (line: string) => line.startsWith('error: ') && !NOT_INSTALLED.test(line);
  if (reply.rc !== 0 && linesOf(stderr).some(isError)) throw new ModuleFailure(stderr.trim());
  const isUnderstood = reply.rc === 0 ? wasRead : NOT_INSTALLED.test(`${stdout}\n${stderr}`);
  if (!isUnderstood) throw notUnderstood('rpm', stdout + stderr);
}

function parseRow(line: string): Rpm[] {
  const [name = '', epoch, version = '', release = '', arch] = line.split('\t');
  if (arch === undefined) return [];
  return [
    { name, epoch: epoch === '(none)' ? null : Number(epoch), version, release, arch: arch === '(none)' ? null : arch },
  ];
}

/** `name >= 1.0`, with or without the spaces. */
export function parseRange(spec: string): { name: string; operator?: string; version?: string } {
  const [, name = spec, operator, version] = /^([^\s<=>]+)\s*([<>]=?|==?)\s*(\S+)$/.exec(spec) ?? [];
  return { name, operator, version };
}

export function matches(rpm: Rpm, spec: string): boolean {
  const { name, operator, version } = parseRange(spec);
  if (!operator || !version) return spellingsOf(rpm).some((spelling) => fnmatch(spelling, spec));
  const order = compareRpmVersions(evrOf(rpm), version);
  return matches(rpm, name) && operator.includes(order < 0 ? '<' : order > 0 ? '>' : '=');
}

function spellingsOf({ name, epoch, version, release, arch }: Rpm): string[] {
  const versions = [version, `${epoch ?? 0}:${version}`].flatMap((text) => [text, `${text}-${release}`]);
  return [name, ...versions.map((text) => `${name}-${text}`)].flatMap((text) => [text, `${text}.${arch}`]);
}
