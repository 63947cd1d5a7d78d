import type { HostRequest } from '../../connections/request.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { InventoryHost } from '../../inventory/host.ts';
import type { Located } from '../../playbook/fields.ts';
import { CONNECTION_KEYWORDS, keywordValue } from '../../playbook/keywords.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { isUndefinedVariable } from '../../template/model/undefined.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Surroundings } from './call-context.ts';
import { type Job, templarFor } from './job.ts';
import { tryRendering } from './lenient.ts';

/** Where a task runs, and as whom. */
export interface Target {
  readonly delegate: InventoryHost | undefined;
  readonly connection: HostRequest['keywords'];
  /** An error here matters only to a task that reaches for its host. */
  readonly environment: ReadonlyMap<string, string> | FettleError;
}

export function delegateName({ task }: Job, templar: Templar): string | undefined {
  const { keywords } = task.lineage;
  const name = keywordValue(keywords, 'delegate_to', templar);
  if (name) return name;
  // Only a template that comes out empty or none is a mistake: the task would run on a host that was not meant.
  const written = keywords.delegate_to?.value;
  if (!written || (name === undefined && templar.render(written) === undefined)) return undefined;
  const span = keywords.delegate_to?.span;
  throw new FettleError({
    code: 'empty-delegate',
    summary: '"delegate_to" is empty',
    span,
    hint: 'use omit for no delegate',
  });
}

/** Only for display, so an error is left for the connection to meet. */
export async function addressOf(job: Job, delegate: InventoryHost, locals: Dict): Promise<string | undefined> {
  const address = await tryRendering(templarFor({ ...job, host: delegate }, locals), (templar) =>
    templar.variable('ansible_connection') === 'local' ? null : templar.variable('ansible_host'),
  );
  const text = str(address ?? delegate.name);
  return text === delegate.name ? undefined : text;
}

export function renderConnection(job: Job, templar: Templar): Target['connection'] {
  const { keywords } = job.task.lineage;
  return Object.fromEntries(CONNECTION_KEYWORDS.map((name) => [name, keywordValue(keywords, name, templar)]));
}

const NO_ENVIRONMENT: ReadonlyMap<string, string> = new Map();

export function renderEnvironment({ task, services }: Job, templar: Templar): Target['environment'] {
  if (task.lineage.environment.length === 0) return NO_ENVIRONMENT;
  const environment = new Map<string, string>();
  // A play's environment often builds on ansible_env, which this very task may be about to gather.
  const { gathersEnvironment } = services.project.plugins.catalogued.traitsOf(task.action);
  const written = gathersEnvironment ? task.lineage.environment.flatMap(oneByOne) : task.lineage.environment;
  for (const { value, span } of written) {
    try {
      for (const part of [templar.render(value) ?? null].flat()) {
        if (isDict(part)) for (const [name, setting] of part) environment.set(str(name), str(setting));
        else if (part) services.project.report({ ...NOT_A_MAPPING, span });
      }
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      if (!(isUndefinedVariable(error) && gathersEnvironment)) return error;
    }
  }
  return environment;
}

/** So that a variable which cannot be worked out does not take its neighbours with it. */
function oneByOne({ value, span }: Located<Value>): Located<Value>[] {
  const parts = [value]
    .flat()
    .flatMap((part): Value[] => (isDict(part) ? [...part].map((one) => new Map([one])) : [part]));
  return parts.map((part) => ({ value: part, span }));
}

const NOT_A_MAPPING = {
  severity: 'warning',
  code: 'wrong-shape',
  summary: '"environment" is not a mapping, so it is not used',
} as const;

/** Its `gate` takes the place of the job's. */
interface Circumstances extends Partial<Surroundings> {
  readonly templar: Templar;
  readonly signal: AbortSignal;
  /** Whether commands' output may be passed on as it appears, if the run asks for that. */
  readonly live?: boolean;
}

/** A delegate is connected to with its own variables. */
export function hostTemplar(
  job: Job,
  { delegate }: Pick<Target, 'delegate'>,
  { templar, locals }: Omit<Circumstances, 'signal'>,
): Templar {
  return delegate && delegate !== job.host ? templarFor({ ...job, host: delegate }, locals) : templar;
}

export function hostRequest(job: Job, target: Target, circumstances: Circumstances): HostRequest {
  const { signal, live, visits, detacher, gate = job.gate } = circumstances;
  const { services, info, host } = job;
  const { delegate = host, environment } = target;
  if (environment instanceof FettleError) throw environment;
  return {
    name: delegate.name,
    task: `${job.task.lineage.id} ${host.name}`,
    templar: hostTemplar(job, target, circumstances),
    keywords: target.connection,
    environment,
    cwd: job.play.play.folder,
    signal,
    visits,
    detacher,
    isInterrupted: () => services.signal.aborted,
    beforeEffect: gate.admit,
    onOutput: live
      ? (stream, text) => services.project.emit({ type: 'output', task: info, host: host.name, stream, text })
      : undefined,
  };
}
