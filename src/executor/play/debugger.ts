import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import { Template } from '../../values/deferred.ts';
import { fromPlain } from '../../values/plain.ts';
import { repr } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import { type Job, templarFor } from '../task/job.ts';
import { lenientValue } from '../task/lenient.ts';
import { isBroken, resultEvent, statusOf, type TaskOutcome } from '../task/outcome.ts';
import type { TaskServices } from '../task/services.ts';

const HELP = `p EXPRESSION               print it: task, task.args, task_vars, host, result._result, or any variable
task.args['name'] = VALUE  change an argument
del task.args['name']      remove one
task_vars['name'] = VALUE  change a variable
u, update_task             accepted; changes apply by themselves
r, redo                    run the task again
c, continue                go on
q, quit                    end the run`;

const ASSIGNMENT = /^(task\.args|task_vars)\[\s*(['"])(.+?)\2\s*\]\s*=\s*(.+)$/;
const DELETION = /^del[\s(]+task\.args\[\s*(['"])(.+?)\1\s*\]\)?$/;

/** Hosts take turns at the prompt. */
const prompts = new WeakMap<TaskServices, Promise<unknown>>();

/** Runs a task, and opens the debugger after each attempt that calls for it. */
export async function withDebugger(
  job: Job,
  debugsFailures: boolean,
  attempt: (job: Job) => Promise<TaskOutcome>,
): Promise<TaskOutcome> {
  const current = { ...job, overrides: { args: new Map(), variables: new Map() } };
  for (;;) {
    const outcome = await attempt(current);
    if (!(await isWanted(job, outcome, debugsFailures))) return outcome;
    const session = (prompts.get(job.services) ?? Promise.resolve()).then(() =>
      new Session(current, outcome).converse(),
    );
    prompts.set(job.services, session);
    if ((await session) === 'continue') return outcome;
  }
}

async function isWanted(job: Job, outcome: TaskOutcome, debugsFailures: boolean): Promise<boolean> {
  const status = statusOf(outcome);
  if (job.task.isQuiet && status === 'ok') return false;
  const templar = templarFor(job);
  const when = await templar.settle(() => keywordValue(job.task.lineage.keywords, 'debugger', templar));
  const counts = !(outcome.ignored && job.services.project.settings.taskDebuggerIgnoreErrors);
  if (when === undefined) return debugsFailures && counts && isBroken(outcome);
  return when === 'always' || (when === `on_${status}` && (status !== 'failed' || counts));
}

class Session {
  constructor(
    private readonly job: Job & Required<Pick<Job, 'overrides'>>,
    private readonly outcome: TaskOutcome,
  ) {}

  async converse(): Promise<'continue' | 'redo'> {
    const { services, host, info } = this.job;
    for (;;) {
      const line = (
        await this.job.gate.prompt(`[${host.name}] TASK: ${info.name} (debug)> `, { signal: services.signal })
      )?.trim();
      if (line === 'c' || line === 'continue') return 'continue';
      if (line === 'r' || line === 'redo') return 'redo';
      if (line === undefined || line === 'q' || line === 'quit') {
        throw new FettleError(
          { code: 'debugger-quit', summary: 'the run was ended from the debugger' },
          ExitCode.interrupted,
        );
      }
      try {
        const answer = await this.#obey(line);
        if (answer !== undefined) services.project.log(0, answer);
      } catch (error) {
        if (!(error instanceof FettleError)) throw error;
        services.project.log(0, `*** ${error.message}`);
      }
    }
  }

  async #obey(line: string): Promise<string | undefined> {
    const { args, variables } = this.job.overrides;
    const [, target, , name, source] = ASSIGNMENT.exec(line) ?? [];
    const deleted = DELETION.exec(line)?.[2];
    if (name && source) (target === 'task_vars' ? variables : args).set(name, await this.#evaluate(source));
    else if (deleted) args.set(deleted, undefined);
    else if (/^(h|help|\?)$/.test(line)) return HELP;
    else if (!/^(u|update_task|)$/.test(line)) return this.#print(line.replace(/^(p|pprint|print)\s+/, ''));
    return undefined;
  }

  async #print(source: string): Promise<string> {
    if (source === 'task') return `TASK: ${this.job.info.name}`;
    return source === 'host' ? this.job.host.name : repr(await this.#evaluate(source));
  }

  /** Expressions are Jinja, which spells lookups and literals as Python does. */
  async #evaluate(source: string): Promise<Value> {
    const { task, info, host, overrides } = this.job;
    const variables = templarFor(this.job, overrides.variables);
    const { result } = resultEvent(this.outcome, this.job, host.name);
    return variables.settle(() => {
      const args: Dict = new Map();
      for (const [key, value] of new Map([...task.invocation.args, ...overrides.args])) {
        if (value !== undefined && !this.outcome.noLog) args.set(key, lenientValue(value, variables));
      }
      const names = fromPlain({
        task: { name: info.name, action: info.action, args },
        task_vars: variables.view(),
        host: { name: host.name },
        result: { _result: result, result },
      });
      return variables.with(names).render(new Template(`{{ ${source} }}`)) ?? null;
    });
  }
}
