import { getOrAdd } from 'fettle/internal';

type Section = Map<string, Section>;

/** Calls `visit` for each line that is no comment, with what it gave for the line that this one is indented under. */
function walk<Node>(text: string, root: Node, visit: (line: string, parent: Node) => Node): void {
  const above: { indent: number; node: Node }[] = [];
  for (const written of text.replace(/^\ufeff/, '').split(/\r\n?|\n/)) {
    const line = written.trim();
    if (/^([!#]|end$|$)/.test(line)) continue;
    const indent = written.search(/\S/);
    while ((above.at(-1)?.indent ?? -1) >= indent) above.pop();
    above.push({ indent, node: visit(line, above.at(-1)?.node ?? root) });
  }
}

interface Wanted {
  readonly line: string;
  readonly parent?: Wanted;
  /** Its lines in the running configuration, if it is there. */
  readonly running?: Section;
  isSent: boolean;
  lastChild?: Wanted;
}

/** An exit may stand beside the first line of the section that it ends, or be indented under it. */
function sectionEndedBy(exit: string, parent: Wanted): Wanted | undefined {
  const before = parent.lastChild;
  const name = exit.slice('exit-'.length);
  if (before?.lastChild || (name && before?.line.startsWith(name)) || !parent.parent) return before;
  return parent;
}

/** The commands that add `wanted` to an indented configuration: each missing line, after those that it stands under. */
export function missingLines(wanted: string, running: string): string[] {
  const top: Section = new Map();
  walk(running, top, (line, section) => getOrAdd(section, line, () => new Map()));
  const commands: string[] = [];
  const send = (node: Wanted | undefined) => {
    if (!node || node.isSent) return;
    send(node.parent);
    commands.push(node.line);
    node.isSent = true;
  };
  walk<Wanted>(wanted, { line: '', running: top, isSent: true }, (line, parent) => {
    const node = { line, parent, running: parent.running?.get(line), isSent: false };
    // Without its exit, the next line might land in the section. Without the section, the exit would leave too much.
    if (/^exit(-|$)/.test(line) ? sectionEndedBy(line, parent)?.isSent : !node.running) send(node);
    parent.lastChild = node;
    return node;
  });
  return commands;
}
