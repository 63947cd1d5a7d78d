import { readFileSync } from 'node:fs';

/** The id of the nearest process below `pid` that has the name. */
export function descendantNamed(pid, name) {
  const queue = [pid];
  for (const parent of queue) {
    for (const child of readFileSync(`/proc/${parent}/task/${parent}/children`, 'utf8').match(/\d+/g) ?? []) {
      if (readFileSync(`/proc/${child}/comm`, 'utf8') === `${name}\n`) return child;
      queue.push(child);
    }
  }
  throw new Error(`process ${pid} has no descendant named ${name}`);
}
