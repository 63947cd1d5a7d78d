import { randomUUID } from 'node:crypto';
import { dumpJson } from '../formats/json/index.ts';
import { envelope, type PowerShellRequest } from '../session/windows/process.ts';
import { powerShellFile } from '../session/windows/source.ts';
import { firstLine, onPipe } from '../session/windows/start.ts';
import { RequestWriter } from '../session/windows/wire.ts';
import type { Dict } from '../values/value.ts';
import { type AsyncJob, describeJob, jobStatus } from './async-job.ts';
import type { TaskContext } from './module.ts';
import { type WindowsSession, windowsFolder } from './windows-session.ts';

/** An `async` task on a Windows host: a PowerShell of its own runs the module, and writes Ansible's results file. */
export class WindowsJob implements Pick<AsyncJob, 'file' | 'describe' | 'erase'> {
  /** Known once the host has been asked about the job. */
  file = '';

  private constructor(
    private readonly context: TaskContext,
    readonly session: WindowsSession,
    private readonly folder: string,
    readonly id: string,
  ) {}

  static async open(context: TaskContext, id: string, session?: WindowsSession): Promise<WindowsJob> {
    return new WindowsJob(context, session ?? (await context.session()), await windowsFolder(context, 'async_dir'), id);
  }

  /** The script of `request` also gets the limit, and must output nothing if it is reached. */
  async launch({ code, given }: PowerShellRequest, seconds: number, late: string): Promise<void> {
    const { id, session } = this;
    await this.#useFile({
      text: dumpJson(new Map([...this.describe(false)].filter(([key]) => key !== 'results_file'))),
    });
    const folder = this.file.slice(0, -id.length);
    const job = { code, given, seconds, late, folder, id, file: powerShellFile('job-file') };
    const request = envelope({ code: powerShellFile('job'), given: job }, session.caller.environment);
    const name = `fettle-${randomUUID()}`;
    const input = firstLine(name) + new RequestWriter().line(request);
    await session.call({
      code: powerShellFile('detach'),
      given: { pipe: powerShellFile('pipe'), name, input, arguments: onPipe(name).join(' ') },
    });
  }

  describe(finished: boolean): Dict {
    return describeJob(this, finished);
  }

  /** Undefined when the host has no such job. */
  async status(session = this.session): Promise<Dict | undefined> {
    const text = await this.#useFile({}, session);
    return text === undefined ? undefined : jobStatus(this, text, this.context);
  }

  async erase(): Promise<void> {
    await this.#useFile({ erases: true });
  }

  async #useFile(how: { text?: string; erases?: boolean }, session = this.session): Promise<string | undefined> {
    const { folder, id } = this;
    const [path, text] = await session.call({ code: powerShellFile('job-file'), given: { folder, id, ...how } });
    this.file = String(path);
    return text?.toString();
  }
}
