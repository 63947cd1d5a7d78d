import { type ActionContext, defineAction, defineOptions, PyDateTime, str } from 'fettle/plugin';

const options = defineOptions(
  {
    minutes: { type: 'float', doc: 'How long to wait; a fraction is dropped.' },
    seconds: { type: 'float', doc: 'How long to wait; at least one second.' },
    prompt: { type: 'str', doc: 'What to show. With no length of time, the answer is registered as `user_input`.' },
    echo: { type: 'bool', default: true, doc: 'Show the answer as it is typed.' },
  },
  { mutuallyExclusive: [['minutes', 'seconds']] },
);

export default defineAction({
  doc: 'Waits for a length of time, or for an answer on the terminal.',
  options,
  oncePerBatch: true,
  async run({ minutes, seconds, prompt, echo }, context) {
    const [start, startedAt] = [str(PyDateTime.now()), performance.now()];
    const length = minutes === undefined ? seconds : Math.trunc(minutes) * 60;
    const heading = `[${context.taskName}]\n${prompt ?? 'Press enter to continue, Ctrl+C to interrupt'}${echo ? '' : ' (output is hidden)'}:`;
    let answer = '';
    if (length === undefined) answer = await ask(heading, echo, context);
    else await wait(Math.max(1, Math.trunc(length)), prompt === undefined ? undefined : heading, context);
    const elapsed = (performance.now() - startedAt) / 1000;
    const [amount, unit] = seconds === undefined ? [elapsed / 60, 'minutes'] : [elapsed, 'seconds'];
    const stdout = `Paused for ${amount.toFixed(2).replace(/0$/, '')} ${unit}`;
    return {
      rc: 0,
      stdout,
      stderr: '',
      start,
      stop: str(PyDateTime.now()),
      delta: Math.round(elapsed),
      echo,
      user_input: answer,
    };
  },
});

async function ask(heading: string, echo: boolean, context: ActionContext): Promise<string> {
  const { terminal, secrets } = context.controller;
  if (!terminal.interactive) {
    context.warn('Not waiting for an answer, since there is no terminal to ask on');
    return '';
  }
  const answer = (await context.prompt(`${heading}\n`, { hidden: !echo })) ?? '';
  if (!echo) secrets.add(answer);
  return answer;
}

async function wait(seconds: number, heading: string | undefined, context: ActionContext): Promise<void> {
  const { controller } = context;
  controller.log(0, `Pausing for ${seconds} seconds`);
  if (heading) controller.log(0, heading);
  const { terminal } = controller;
  if (!terminal.interactive || !terminal.skippable) return context.wait(seconds);
  controller.log(0, '(Ctrl-C offers to continue early, or to abort)');
  await terminal.skippable(context.wait(seconds));
}
