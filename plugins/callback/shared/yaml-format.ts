import type { Settings } from 'fettle/internal';
import { expandTabs } from 'fettle/internal';
import { type Dict, dumpYaml, isDict, isList, type Value } from 'fettle/plugin';
import { type ResultFormat, shownFields } from './format.ts';

const LINE_BREAK = /[\n\r\x1c-\x1e\x85\u2028\u2029]/;
const TAB_WIDTH = 8;

/** A block scalar cannot hold trailing spaces, tabs or control characters, so like Ansible we give those up. */
function asBlock(text: string): string {
  const lines = text
    .trimEnd()
    .replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '')
    .split('\n');
  return lines.map((line) => expandTabs(line, TAB_WIDTH).trimEnd()).join('\n');
}

/** Collects in `blocks` the texts that had line breaks, since tidying may leave one without any. */
function tidy(value: Value, blocks: Set<string>): Value {
  if (isList(value)) return value.map((item) => tidy(item, blocks));
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, tidy(item, blocks)]));
  if (typeof value !== 'string' || !LINE_BREAK.test(value)) return value;
  const block = asBlock(value);
  blocks.add(block);
  return block;
}

/** In a block, the output reads as well as its list of lines would. */
function withoutLines(result: Dict): Dict {
  const shown = new Map(result);
  for (const stream of ['stdout', 'stderr']) {
    if (shown.has(stream) && shown.has(`${stream}_lines`)) shown.set(`${stream}_lines`, '<omitted>');
  }
  return shown;
}

export function yamlFormat(settings: Settings): ResultFormat {
  const { callbackFormatPretty: pretty = true, callbackResultIndentation: indent } = settings;
  function dump(value: Dict): string {
    const blocks = new Set<string>();
    const scalarStyle = (text: string) => (blocks.has(text) || LINE_BREAK.test(text) ? '|' : '');
    const yaml = dumpYaml(pretty ? tidy(value, blocks) : value, {
      indent: pretty ? indent : undefined,
      flowStyle: false,
      sortKeys: true,
      lenient: true,
      scalarStyle,
    });
    return yaml.replace(/^(?=.)/gm, ' '.repeat(indent));
  }
  return {
    result(result) {
      const shown = shownFields(result, settings.verbosity);
      return `\n${dump(pretty ? withoutLines(shown) : shown)}`;
    },
    document: (value) => `${dump(value)}\n`,
  };
}
