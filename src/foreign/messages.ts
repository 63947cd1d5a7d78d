// What fettle_bridge.py sends: lines of JSON, each [kind, number of the call, content].

import { parseJson } from '../formats/json/index.ts';
import { str } from '../values/repr.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import { pluginFailure } from './plugin-failure.ts';
import type { ForeignProject } from './project.ts';
import { untag } from './values.ts';

export interface Receiver {
  readonly project: ForeignProject;
  readonly python: string;
  resolve(call: number, value: Value): void;
  reject(call: number, error: unknown): void;
  answer(call: number, question: string, content: Value): void;
  output?(descriptor: number, text: string): void;
}

export function receive(line: string, receiver: Receiver): void {
  // The head is read apart, so that a result which is refused, as too deep for example, fails only its own call.
  const [head = '', kind, digits] = /^\["(\w+)", (-?\d+), /.exec(line) ?? [];
  const call = Number(digits);
  const { project, python } = receiver;
  try {
    const content = untag(parseJson(line.slice(head.length, -1)));
    const [first = null, second = null] = isList(content) ? content : [];
    if (kind === 'result') receiver.resolve(call, content);
    else if (kind === 'failure' && isDict(content)) throw pluginFailure(content, python);
    else if (kind === 'question') receiver.answer(call, str(first), second);
    else if (kind === 'output') receiver.output?.(Number(first), Buffer.from(second as Uint8Array).toString());
    else if (kind === 'log') project.log(Number(first), str(second));
    else project.report({ severity: kind === 'warning' ? kind : 'deprecation', code: 'plugin', summary: str(content) });
  } catch (error) {
    receiver.reject(call, error);
  }
}
