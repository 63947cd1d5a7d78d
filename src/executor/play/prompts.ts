import { didYouMean } from '../../diagnostics/suggest.ts';
import { Fields, parseError } from '../../playbook/fields.ts';
import type { Play } from '../../playbook/play.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { Template } from '../../values/deferred.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Run } from '../run/run.ts';
import { playTemplar } from './play-plan.ts';

const PROMPT_KEYS = ['name', 'prompt', 'default', 'private', 'confirm', 'encrypt', 'salt_size', 'salt', 'unsafe'];

export function promptsOf(play: Play): Fields[] {
  return play.fields.oneOrMore('vars_prompt').map((entry) => {
    const prompt = Fields.of('each of "vars_prompt"', entry);
    const unknown = prompt.keys().find((key) => !PROMPT_KEYS.includes(key));
    if (unknown) {
      const hint = didYouMean(unknown, PROMPT_KEYS) ?? `its keys are ${PROMPT_KEYS.join(', ')}`;
      throw parseError({
        code: 'unknown-keyword',
        summary: `a prompt has no "${unknown}"`,
        span: prompt.keySpan(unknown),
        hint,
      });
    }
    if (prompt.get('name') === undefined) {
      throw parseError({ code: 'no-name', summary: 'a prompt needs a "name"', span: prompt.span });
    }
    return prompt;
  });
}

/** The answers to a play's `vars_prompt`. An extra var of the same name replaces its prompt. */
export async function askPrompts(run: Run, play: Play): Promise<Dict> {
  const answers: Dict = new Map();
  for (const written of promptsOf(play)) {
    const templar = await playTemplar(run, play, answers);
    const name = str(written.get('name') ?? '');
    if (run.variables.isFixed(name)) continue;
    const earlier = run.journal?.answerTo(play, name);
    if (earlier !== undefined) {
      answers.set(name, earlier);
      continue;
    }
    const prompt = Fields.of('a prompt', {
      value: (await templar.settle(() => templar.render(written.dict))) ?? null,
      span: written.span,
    });
    const typed = await ask(name, prompt, run);
    const answer = prompt.get('encrypt') ? await hash(typed, prompt, templar) : typed;
    answers.set(name, answer);
    run.journal?.noteAnswer(play, name, answer, isPrivate(prompt));
  }
  return answers;
}

const isPrivate = (prompt: Fields) => parseBoolean(prompt.get('private') ?? true) !== false;

async function ask(name: string, prompt: Fields, { project, gate, signal }: Run): Promise<string> {
  const fallback = prompt.get('default');
  const hidden = isPrivate(prompt);
  const question = `${str(prompt.get('prompt') ?? name)}${fallback === undefined ? '' : ` [${str(fallback)}]`}: `;
  const confirm = parseBoolean(prompt.get('confirm') ?? false) ?? false;
  const textOf = (value: Value | undefined) => (value === undefined ? null : str(value));
  const shown = { default: hidden ? null : textOf(fallback), encrypt: textOf(prompt.get('encrypt')) };
  project.emit({
    type: 'prompt',
    prompt: { name, prompt: str(prompt.get('prompt') ?? name), private: hidden, confirm, ...shown },
  });
  let typed = project.terminal.interactive ? await gate.prompt(question, { hidden, signal }) : undefined;
  while (typed !== undefined && confirm) {
    if (typed === (await gate.prompt(`confirm ${question}`, { hidden, signal }))) break;
    project.log(0, 'The two answers differ. Try again.');
    typed = await gate.prompt(question, { hidden, signal });
  }
  if (typed === undefined) {
    const summary = `there is no terminal to ask for "${name}" on, so it takes its default`;
    project.report({
      severity: 'warning',
      code: 'no-terminal',
      summary,
      span: prompt.span,
      hint: `pass -e ${name}=VALUE`,
    });
  } else if (hidden) project.secrets.add(typed);
  // With neither an answer nor a default, Ansible gives the text "None".
  return typed || str(fallback ?? typed ?? null);
}

const HASH = new Template('{{ answer | password_hash(scheme, salt=salt, salt_size=salt_size) }}');

async function hash(answer: string, prompt: Fields, outer: Templar): Promise<Value> {
  const given = ['salt', 'salt_size'].map((key): [string, Value] => [key, prompt.get(key) ?? null]);
  const templar = outer.with(new Map([['answer', answer], ['scheme', prompt.get('encrypt') ?? null], ...given]));
  return (await templar.settle(() => templar.render(HASH))) ?? null;
}
