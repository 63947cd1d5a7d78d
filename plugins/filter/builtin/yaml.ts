import { checkSize, loadYamlDocuments, locate, PyObject, type SourceFile, toList, typeName } from 'fettle/internal';
import {
  type CallContext,
  defineFilter,
  dumpYaml,
  expectDict,
  expectInt,
  expectNumber,
  expectString,
  FettleError,
  isTruthy,
  loadYaml,
  optional,
  type Value,
  valueError,
} from 'fettle/plugin';
import { oneOf } from '../shared/parameters.ts';

function tagDirective([key, value]: [Value, Value]): [string, string] {
  const [handle, prefix] = [expectString(key), expectString(value)];
  if (!/^![\w-]+!$/.test(handle)) throw valueError(`a tag's handle is written !name!, not ${handle}`);
  if ('tag:yaml.org,2002:'.startsWith(prefix)) throw valueError("YAML's own tags cannot be given another handle");
  return [handle, prefix];
}

const yamlWriter = (doc: string, usual: { indent: number; flowStyle: boolean | null }) =>
  defineFilter({
    doc,
    parameters: {
      indent: optional((value) => (value === null ? 2 : expectInt(value)), usual.indent),
      width: optional(expectNumber),
      sort_keys: optional(isTruthy, true),
      default_flow_style: optional((value) => (value === null ? null : isTruthy(value)), usual.flowStyle),
      default_style: optional(oneOf('', "'", '"', '|', '>')),
      explicit_start: optional(isTruthy),
      explicit_end: optional(isTruthy),
      canonical: optional(isTruthy),
      line_break: optional(expectString),
      version: optional((value) => toList(value).map(expectInt).join('.')),
      tags: optional((value) => Array.from(expectDict(value), tagDirective)),
      encoding: optional(oneOf('utf-8')),
      vault_behavior: optional(oneOf('decrypt')),
    },
    run: (value, args) =>
      dumpYaml(checkSize(value), {
        indent: args.indent,
        width: args.width && Math.trunc(args.width),
        sortKeys: args.sort_keys,
        flowStyle: args.default_flow_style,
        scalarStyle: args.default_style,
        explicitStart: args.explicit_start,
        explicitEnd: args.explicit_end,
        canonical: args.canonical,
        lineBreak: args.line_break,
        version: args.version,
        tags: args.tags,
      }),
  });

function readYaml(input: Value, context: CallContext, load: (file: SourceFile) => Value): Value {
  const text = input instanceof PyObject ? input.text : input;
  if (typeof text !== 'string') {
    context.warn(
      'yaml-input-not-text',
      `the input is a ${typeName(input)}, not YAML text, so it is left as it is`,
      'deprecation',
    );
    return input;
  }
  try {
    // The text may come from a host or hold secrets, so an error says where it is wrong but shows none of it.
    return load({ path: '', text, secret: true });
  } catch (error) {
    if (!(error instanceof FettleError && error.diagnostic.span)) throw error;
    const { line, column } = locate(error.diagnostic.span);
    throw valueError(`${error.message} (line ${line}, column ${column} of the input)`, error.diagnostic.hint);
  }
}

export default {
  to_yaml: yamlWriter('The input as compact YAML.', { indent: 2, flowStyle: null }),
  to_nice_yaml: yamlWriter('The input as YAML in block style.', { indent: 4, flowStyle: false }),

  from_yaml: defineFilter({
    doc: 'The data that YAML text holds.',
    run: (input, _args, context) =>
      input === null ? null : readYaml(input, context, (file) => loadYaml(file, { json: false })),
  }),

  from_yaml_all: defineFilter({
    doc: 'The list of documents that YAML text holds.',
    run: (input, _args, context) => (input === null ? [] : readYaml(input, context, loadYamlDocuments)),
  }),
};
