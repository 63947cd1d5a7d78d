import type { Report } from '../diagnostics/diagnostic.ts';
import { Template } from '../values/deferred.ts';
import { isDict } from '../values/value.ts';
import { SECTIONS } from './block.ts';
import { repeatingKeys } from './block-step.ts';
import { type Fields, parseError } from './fields.ts';
import { actionName, type Invocation } from './invocation.ts';

// What a task may be, and a handler may not.

export function checkHandler(fields: Fields, { action, span }: Invocation, report: Report): void {
  const name = actionName(action);
  if (name === 'include_role' || name === 'import_role') {
    const hint = "use include_tasks with the path of the role's file";
    throw parseError({ code: 'role-as-handler', summary: `a handler cannot be ${name}`, span, hint });
  }
  for (const topic of fields.oneOrMore('listen').filter(({ value }) => value instanceof Template)) {
    const [summary, hint] = ['"listen" is never rendered, so this topic includes its braces', 'write the topic out'];
    report({ severity: 'warning', code: 'templated-listen', summary, span: topic.span, hint });
  }
}

export function refuseNestedBlock(block: Fields): void {
  const entries = SECTIONS.flatMap((section) => block.list(section === 'steps' ? 'block' : section));
  const nested = entries.find(({ value }) => isDict(value) && value.has('block'));
  if (!nested) return;
  throw parseError({
    code: 'block-as-handler',
    summary: 'among handlers, a block cannot hold another block',
    span: nested.span,
    hint: 'to run several handlers together, give them the same "listen"',
  });
}

export const repeatedHandlers = (block: Fields) =>
  parseError({
    code: 'block-as-handler',
    summary: 'among handlers, a block cannot be repeated, since each of its tasks is a handler by itself',
    span: block.keySpan(repeatingKeys(block)[0] ?? ''),
    hint: 'put the block in a file, and make the handler an include_tasks of that file',
  });
