import type { HostRequest } from '../../connections/request.ts';
import type { Addition } from '../../inventory/additions.ts';
import type { ActionContext, VariableLevel } from '../../plugin/action.ts';
import type { CustomSession } from '../../plugin/connection.ts';
import type { Controller } from '../../plugin/controller.ts';
import type { Diff, Outcome } from '../../plugin/events.ts';
import type { PythonVersion } from '../../plugin/fallback.ts';
import { findFile } from '../../plugin/find-file.ts';
import type { HostingContext, InnerCalls } from '../../plugin/inner-calls.ts';
import { type ConnectionDetails, ModuleFailure, type TransferEnds } from '../../plugin/module.ts';
import { registeredDiff } from '../../plugin/module-output.ts';
import { runModule } from '../../plugin/run-module.ts';
import type { Traits } from '../../plugin/traits.ts';
import type { Host } from '../../session/host.ts';
import type { Detacher } from '../../session/task-setting.ts';
import type { Visits } from '../../session/visit.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList } from '../../values/value.ts';
import { searchPath } from '../../variables/magic.ts';
import type { Assignment } from '../../variables/manager.ts';
import { UnknownModule } from '../callee/unknown-module.ts';
import type { Gate } from '../effects/gate.ts';
import { moduleResult } from './invoke.ts';
import { type Job, templarFor } from './job.ts';
import { assignLocally } from './local-assignment.ts';
import { defaultsFor } from './module-defaults.ts';
import { isSet, newOutcome, type TaskOutcome } from './outcome.ts';
import type { PreparedCall } from './prepare.ts';
import { hostRequest, hostTemplar } from './target.ts';
import { withTimeout } from './timeout.ts';

export interface Surroundings {
  readonly templar: Templar;
  readonly locals: Dict;
  readonly outcome: TaskOutcome;
  readonly visits: Visits;
  readonly gate: Gate;
  /** True until the call's first effect. */
  isOnlyReading(): boolean;
  /** Set for the module of an async task. */
  readonly detacher?: Detacher;
  readonly propose?: ActionContext['propose'];
}

/** What an action or module is given for one call. */
export class CallContext implements HostingContext {
  #host: Host | undefined;
  #warnings: string[] | undefined;
  #setVariables = false;
  #diffIsList = false;

  constructor(
    readonly job: Job,
    readonly call: PreparedCall,
    readonly surroundings: Surroundings,
    readonly signal: AbortSignal,
  ) {
    surroundings.outcome.diffs = undefined;
    surroundings.outcome.assignments = [];
    surroundings.outcome.updates = [];
  }

  get controller(): Controller {
    return this.job.services.project;
  }

  get inventory(): ActionContext['inventory'] {
    const propose = (addition: Addition) => {
      this.surroundings.outcome.updates.push(addition);
      return this.job.services.additions.propose(addition);
    };
    return {
      addHost: (host, groups, variables) => propose({ kind: 'host', host, groups, variables }),
      addToGroup: (host, group, parents) => propose({ kind: 'membership', host, group, parents }),
    };
  }

  get hostName(): string {
    return this.job.host.name;
  }

  get args(): Dict {
    return this.call.args;
  }

  get writtenArgs(): Dict {
    return this.job.task.invocation.args;
  }

  get taskName(): string {
    return this.job.info.name;
  }

  get templar(): Templar {
    return this.surroundings.templar;
  }

  get hostTemplar(): Templar {
    return hostTemplar(this.job, this.call, this.surroundings);
  }

  get noLog(): boolean {
    return this.call.noLog;
  }

  get async(): ActionContext['async'] {
    return this.surroundings.detacher && (this.call.poll > 0 ? 'polled' : 'unattended');
  }

  get propose(): ActionContext['propose'] {
    return this.surroundings.propose;
  }

  get check(): boolean {
    return this.call.check;
  }

  get diff(): boolean {
    return this.call.diff;
  }

  get searchPath(): string[] {
    return searchPath(this.job.task.lineage, this.job.play.play.folder);
  }

  get host(): Host {
    this.#host ??= this.#hostFor(this.#request());
    return this.#host;
  }

  sessionKind(): Promise<string> {
    return this.job.services.connections.sessionKind({ templar: this.hostTemplar, keywords: this.call.connection });
  }

  session<Session extends CustomSession>(): Promise<Session> {
    return this.job.services.connections.customSession(this.#request()) as Promise<Session>;
  }

  connectionDetails(): Promise<ConnectionDetails> {
    return this.job.services.connections.connectionDetails(this.#request());
  }

  async transferEnds(): Promise<TransferEnds> {
    const { job, call, signal } = this;
    const { connections } = job.services;
    const request = this.#request();
    // The task's own templar describes the delegate wherever the host sets no connection variable.
    const templar = templarFor(job, this.surroundings.locals);
    const [direct, own] = await Promise.all([
      this.connectionDetails(),
      connections.connectionDetails(hostRequest(job, { ...call, delegate: undefined }, { templar, signal })),
    ]);
    const isFromController = !call.delegate || direct.connection === 'local';
    const controller = isFromController && { ansible_connection: 'local', ansible_shell_executable: '/bin/sh' };
    const plain = fromPlain({ ansible_become: false, ...controller });
    const origin = this.#hostFor({ ...request, templar: request.templar.with(plain) });
    const isOrigin = call.delegate?.name === this.hostName || (isFromController && own.connection === 'local');
    return { origin, isFromController, target: isOrigin ? undefined : own };
  }

  findFile(folder: string, name: string): string {
    return findFile(this.searchPath, folder, name);
  }

  wait(seconds: number): Promise<void> {
    return this.surroundings.gate.wait(seconds, this.signal);
  }

  prompt(text: string, { hidden = false } = {}): Promise<string | undefined> {
    return this.surroundings.gate.prompt(text, { hidden, signal: this.signal });
  }

  beforeWriting(path: string): void {
    this.surroundings.gate.pass({ kind: 'write', path });
  }

  inTurnOnly(): void {
    this.beforeCalling(this.call.callee.name);
  }

  /** A plugin can reach past its context, so calling one is an effect unless it has promised not to. */
  beforeCalling(name: string, plugin?: Traits, args?: Dict): void {
    if (!plugin?.readsAhead) this.surroundings.gate.pass({ kind: 'plugin', name, args });
  }

  warn(message: string): void {
    this.#warnings = [...(this.#warnings ?? []), message];
    this.#report(message);
  }

  addDiff(diff: Diff | readonly Diff[]): void {
    const { outcome } = this.surroundings;
    const diffs = [diff].flat();
    if (!this.diff || diffs.length === 0) return;
    this.#diffIsList = Array.isArray(diff) || outcome.diffs !== undefined;
    outcome.diffs = [...(outcome.diffs ?? []), ...diffs];
  }

  hideResult(): void {
    this.surroundings.outcome.noLog = true;
  }

  show(when: NonNullable<Outcome['show']>): void {
    this.surroundings.outcome.show = when;
  }

  setVariables(variables: Dict, level: VariableLevel): void {
    this.#setVariables = true;
    this.#assign(variables, level);
  }

  setStats(data: Dict, { perHost, aggregate }: { perHost: boolean; aggregate: boolean }): void {
    this.surroundings.outcome.updates.push({
      kind: 'stats',
      host: perHost ? this.hostName : undefined,
      data,
      aggregate,
    });
  }

  async runModule(name: string, args: Dict | PlainObject, alongside?: { timeout?: number }): Promise<Dict> {
    if (alongside) return runAlongside(this, name, args, alongside.timeout);
    const { job, templar } = this;
    const { plugins } = job.services.project;
    if (plugins.wouldLoad('module', name, job.task.lineage.collections)) job.gate.pass({ kind: 'notice', name });
    const module = await plugins.find('module', name, job.task.lineage.collections);
    if (!module) throw new UnknownModule(plugins, name, job.task.span);
    const given = isDict(args) ? args : fromPlain(args);
    this.beforeCalling(name, module, given);
    if (module.needsPython) this.controller.log(3, `the Python module ${name} does this task`, this.hostName);
    const defaults = await templar.settle(() => defaultsFor(name, job, templar));
    const result = moduleResult(await runModule(module, new Map([...(defaults ?? []), ...given]), this, name));
    if (!isSet(result, 'failed')) return result;
    const fields = Object.fromEntries(Array.from(result, ([key, value]) => [str(key), value]));
    throw new ModuleFailure(str(result.get('msg') ?? `${name} failed`), fields);
  }

  async innerCalls(): Promise<InnerCalls> {
    return (await import('./inner-calls.ts')).innerCalls(this);
  }

  pythonVersionOf(name: string): PythonVersion | undefined {
    const { services, task } = this.job;
    this.beforeCalling(name);
    return services.project.plugins.pythonVersionOf(name, task.lineage.collections);
  }

  /** Takes the facts and warnings from the result, and adds what the call reported on the side. */
  complete(result: Dict): Dict {
    const { outcome } = this.surroundings;
    const facts = result.get('ansible_facts');
    // A message may be about `ansible_facts` itself.
    const { gives } = this.job.services.project.plugins.catalogued.traitsOf(this.call.callee.name);
    if (isDict(facts) && !this.#setVariables && gives !== 'message') this.#assign(facts, 'facts');
    const returned = result.get('warnings');
    if (isList(returned)) for (const warning of returned) this.#report(str(warning));
    this.withAsides(result);
    outcome.unpredictable = this.check && this.call.callee.module !== undefined && isSet(result, 'skipped');
    return result;
  }

  /** Adds the warnings and differences that the call reported on the side. */
  withAsides(result: Dict): Dict {
    const { diffs } = this.surroundings.outcome;
    const returned = result.get('warnings');
    if (this.#warnings) result.set('warnings', [...(isList(returned) ? returned : []), ...this.#warnings]);
    if (diffs && !result.has('diff')) {
      const registered = diffs.map(registeredDiff);
      result.set('diff', fromPlain(this.#diffIsList ? registered : (registered[0] ?? null)));
    }
    return result;
  }

  #report(summary: string): void {
    this.controller.report({ severity: 'warning', code: 'task-warning', summary });
  }

  #assign(values: Dict, level: Assignment['level']): void {
    const { outcome, locals } = this.surroundings;
    const { job, call } = this;
    const delegate = call.delegateFacts ? call.delegate?.name : undefined;
    outcome.assignments = [...outcome.assignments, { values, level, delegate }];
    const isReadAgain =
      job.task.loop || call.retries > 0 || job.task.changedWhen.length + job.task.failedWhen.length > 0;
    if (!isReadAgain) return;
    // As in Ansible, later items see what was set for a delegate. Not its facts: the next delegate may differ.
    if (delegate !== undefined && (!job.task.loop || level === 'facts')) return;
    assignLocally({ values, level, delegate }, locals, this.templar.scope, job.services.variables);
  }

  #hostFor(request: HostRequest): Host {
    const { services, reading } = this.job;
    if (!reading || request.detacher) return services.connections.host(request);
    return services.connections.host(request, (find, task) =>
      reading.hostFor(find, task, this.surroundings.isOnlyReading),
    );
  }

  #request(): HostRequest {
    const { job, call, signal } = this;
    return hostRequest(job, call, { ...this.surroundings, signal, live: !call.noLog });
  }
}

/** In a context of its own, since the requests of one context share a session and so wait for each other. */
async function runAlongside(outer: CallContext, name: string, args: Dict | PlainObject, seconds?: number) {
  const surroundings = { ...outer.surroundings, outcome: newOutcome() };
  const run = (signal: AbortSignal) =>
    new CallContext(outer.job, outer.call, surroundings, signal).runModule(name, args);
  // Waiting for other hosts is not part of the module's time.
  if (seconds) await surroundings.gate.admit({ kind: 'turn' });
  const late = () => new ModuleFailure('Timeout exceeded');
  const result = await (seconds ? withTimeout(seconds, outer.signal, late, run) : run(outer.signal));
  outer.addDiff(surroundings.outcome.diffs ?? []);
  return result;
}
