import { AsyncJob, splitLines, WindowsJob } from 'fettle/internal';
import { defineAction, defineOptions, ModuleFailure, str } from 'fettle/plugin';

const options = defineOptions({
  jid: { type: 'str', required: true, doc: 'The `ansible_job_id` that the async task registered.' },
  mode: { type: 'str', choices: ['status', 'cleanup'], default: 'status', doc: "`cleanup` removes the job's files." },
});

export default defineAction({
  doc: 'Tells whether an async task has finished, and gives its result.',
  options,
  async run({ jid, mode }, context) {
    if (!/^[\w][\w.-]*$/.test(jid)) throw new ModuleFailure(`"${jid}" is not the id of a job`);
    const job = await ((await context.sessionKind()) === 'powershell' ? WindowsJob : AsyncJob).open(context, jid);
    const status = await (job instanceof AsyncJob && mode === 'status' ? job.settledStatus() : job.status());
    if (!status) {
      throw new ModuleFailure('could not find job', {
        ansible_job_id: jid,
        results_file: job.file,
        started: true,
        finished: true,
      });
    }
    if (mode === 'cleanup') {
      await job.erase();
      return { ansible_job_id: jid, erased: job.file };
    }
    for (const stream of ['stdout', 'stderr']) status.set(`${stream}_lines`, splitLines(str(status.get(stream) ?? '')));
    return status;
  },
});
