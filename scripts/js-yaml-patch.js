// js-yaml keeps to YAML 1.2 in places where libyaml, which Ansible reads with, is lenient and real playbooks rely on
// it. No option changes that, so the build and the tests both patch its source as they load it.
import { readFileSync } from 'node:fs';

const MODULE = /js-yaml[\\/]dist[\\/]js-yaml\.mjs$/;

const EDITS = [
  // Quoted scalars and flow collections may continue at any indentation.
  ['if (state.lineIndent < nodeIndent) throwError(state, "deficient indentation");', ''],
  [
    'if (state.line > startLine && state.lineIndent < nodeIndent || state.firstTabInLine !== -1 && state.lineIndent < nodeIndent) throwError(state, "deficient indentation");',
    '',
  ],
  ['if (state.lineIndent >= nodeIndent) {', 'if (inFlow || state.lineIndent >= nodeIndent) {'],
  // A comment needs no space after a quote, a bracket or a block scalar's header.
  ['if (allowComments && hasSeparation && ch === 35)', 'if (allowComments && ch === 35)'],
  [
    'if (hadWhitespace && state.input.charCodeAt(state.position) === 35)',
    'if (state.input.charCodeAt(state.position) === 35)',
  ],
  // In a flow collection, `[+, -]` holds a lone dash.
  [
    'if (isWsOrEolOrEnd(following) || inFlow && isFlowIndicator(following)) return false;',
    'if (isWsOrEolOrEnd(following)) return false;',
  ],
  // The colon of `*name: value` is not part of the name.
  ...['alias', 'anchor'].map((kind) => {
    const check = `if (state.position === start) throwError(state, "name of an ${kind}`;
    return [check, `if (state.input[state.position - 1] === ":") state.position--; ${check}`];
  }),
  // A block scalar's header may stand on its own line, level with its key.
  [
    'hasContent = allowBlockCollections && readBlockSequence(state, blockIndent, props);',
    'hasContent = allowBlockCollections && (readBlockSequence(state, blockIndent, props) || readBlockScalar(state, flowIndent, props));',
  ],
];

function patchedSource(path) {
  let source = readFileSync(path, 'utf8');
  for (const [before, after] of EDITS) {
    const parts = source.split(before);
    if (parts.length !== 2) throw new Error(`js-yaml has changed: expected exactly one of\n  ${before}`);
    source = parts.join(after);
  }
  return source;
}

export const esbuildJsYamlPatch = {
  name: 'js-yaml-patch',
  setup: (build) => build.onLoad({ filter: MODULE }, ({ path }) => ({ contents: patchedSource(path) })),
};

export const viteJsYamlPatch = {
  name: 'js-yaml-patch',
  enforce: 'pre',
  config: () => ({ test: { server: { deps: { inline: ['js-yaml'] } } } }),
  load: (path) => (MODULE.test(path) ? patchedSource(path) : undefined),
};
