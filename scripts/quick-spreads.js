// For `{ ...a, b }`, Node 20's V8 clones `a` and then gives the clone a hidden class of its own. That takes twelve times
// as long as filling an empty object, and slows all code that reads the result. `{ ...null, ...a, b }` means the same,
// and is filled.
import { parseAst } from 'vitest/node';

export function withQuickSpreads(code) {
  const starts = [];
  const nodes = [parseAst(code)];
  for (let node = nodes.pop(); node; node = nodes.pop()) {
    const [first, second] = node.type === 'ObjectExpression' ? node.properties : [];
    if (second && first.type === 'SpreadElement') starts.push(first.start);
    for (const child of Object.values(node)) if (child && typeof child === 'object') nodes.push(child);
  }
  starts.sort((a, b) => a - b);
  if (!starts.every((start) => code.startsWith('...', start)))
    throw new Error("The parser's offsets are not the text's");
  return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join('...null,');
}
