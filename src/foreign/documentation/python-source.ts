// Python files are read for their documentation, never run.

import { parsePythonLiteral } from '../../formats/literal.ts';
import { loadYaml } from '../../formats/yaml/load.ts';
import { readWhole } from '../../machine/file-system.ts';
import { str } from '../../values/repr.ts';
import { isList, type Value } from '../../values/value.ts';

/** Documentation may give one text in place of a list of them. */
export const textsOf = (value: Value | undefined): string[] =>
  isList(value) ? value.map(str) : value ? [str(value)] : [];

export class PythonSource {
  readonly #text: string;

  constructor(readonly path: string) {
    this.#text = readWhole(path).toString().replaceAll('\r\n', '\n');
  }

  /** The string in triple quotes that is assigned to a variable of the file or of a class. */
  string(variable: string): string | undefined {
    const start = new RegExp(`^[ \\t]*${variable}(?: *: *str)? *=[\\s(\\\\]*([rRuU]?('''|"""))`, 'm').exec(this.#text);
    if (!start) return undefined;
    const [whole, opening = '', quotes = ''] = start;
    const from = start.index + whole.length;
    const end = new RegExp(`\\\\.|${quotes}`, 'gs');
    end.lastIndex = from;
    let found = end.exec(this.#text);
    while (found && found[0] !== quotes) found = end.exec(this.#text);
    if (!found) return undefined;
    const body = this.#text.slice(from, found.index);
    const text = body.includes('\\') ? parsePythonLiteral(opening + body + quotes) : body;
    return typeof text === 'string' ? text : undefined;
  }

  yaml(variable: string, text = this.string(variable)): Value {
    return text === undefined ? null : loadYaml({ path: `${variable} in ${this.path}`, text });
  }
}
