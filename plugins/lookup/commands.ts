import { rstrip, splitLines } from 'fettle/internal';
import { bytesToText, defineLookup, type List, type LookupContext, runProgram, str } from 'fettle/plugin';

/** The output of each command, run in turn by sh in the playbook's folder. */
async function outputs(terms: List, { controller, templar, warn }: LookupContext): Promise<string[]> {
  const { env, cwd } = controller.settings.config;
  const config = { env, cwd: str(templar.variable('playbook_dir') ?? cwd) };
  const texts: string[] = [];
  for (const command of terms.map(str)) {
    const { stdout, stderr } = await runProgram(['/bin/sh', '-c', command], { config });
    if (stderr.trim() !== '') warn(`the command wrote to its standard error: ${stderr.trim()}`);
    texts.push(bytesToText(stdout));
  }
  return texts;
}

export default {
  pipe: defineLookup({
    doc: 'The output of shell commands, run on the controller.',
    run: async (terms, _, context) => (await outputs(terms, context)).map((text) => rstrip(text)),
  }),
  lines: defineLookup({
    doc: 'The lines of output of shell commands, run on the controller.',
    run: async (terms, _, context) => (await outputs(terms, context)).flatMap((text) => splitLines(text, 'ascii')),
  }),
};
