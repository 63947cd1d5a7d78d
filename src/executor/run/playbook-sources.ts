import { basename, dirname } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { loadYaml } from '../../formats/yaml/load.ts';
import { isFile } from '../../machine/file-system.ts';
import type { LoadContext } from '../../playbook/load-context.ts';
import { loadPlaybook, type Playbook, playbookFromData } from '../../playbook/playbook.ts';
import { sourceText } from '../../values/deferred.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { isDict, isList, type Value } from '../../values/value.ts';
import type { Run } from './run.ts';
import type { ModuleCall } from './run-options.ts';

/** A playbook's path or qualified name, or one play written as an object, whose strings are templates as in YAML. */
export type PlaybookSource = string | PlainObject;

/** Plays that follow each other in the list make one playbook. */
export async function playbooksOf(
  run: Run,
  sources: PlaybookSource | readonly PlaybookSource[],
  recover?: LoadContext['recover'],
) {
  const context = run.loadContext(recover);
  const playbooks: Playbook[] = [];
  for (const [index, source] of [sources].flat().entries()) {
    if (typeof source === 'string') {
      // Without its folder, so that ids do not depend on where the project lies.
      playbooks.push(
        await loadPlaybook(source, `${index} ${basename(source)}`, run.project.settings.config.cwd, context),
      );
      continue;
    }
    const play = fromPlain(source);
    run.project.files.addAuthored(play);
    const loaded = await playbookFromData('plays', `${index}`, [asSource(play)], run.variables.playFolder, context);
    const last = playbooks.at(-1);
    if (last && last.path === undefined) playbooks.splice(-1, 1, { ...last, plays: [...last.plays, ...loaded.plays] });
    else playbooks.push(loaded);
  }
  return playbooks;
}

function asSource(value: Value): Value {
  if (typeof value === 'string') return sourceText(value);
  if (isList(value)) return value.map(asSource);
  return isDict(value) ? new Map(Array.from(value, ([key, item]) => [key, asSource(item)])) : value;
}

export function adHocPlaybook(
  run: Run,
  { pattern, module, args, async, poll }: ModuleCall,
  keywords: PlainObject = {},
): Promise<Playbook> {
  const task = fromPlain({
    [module]: typeof args === 'string' ? parseArguments(run, args) : (args ?? null),
    async,
    poll: async ? poll : undefined,
  });
  const play = fromPlain({ name: 'Ansible Ad-Hoc', hosts: pattern, gather_facts: false, ...keywords, tasks: [task] });
  return playbookFromData('__adhoc_playbook__', module, [play], run.variables.playFolder, run.loadContext());
}

function parseArguments({ project }: Run, text: string): Value {
  if (!/^\s*\{\s*["}]/.test(text)) return sourceText(text);
  return loadYaml({ path: '<arguments>', text, secret: true }, { trusted: true, report: project.report });
}

/** The folders of the playbooks that are given as paths. Where there is none, the `playbook_dir` setting stands in. */
export function foldersOf(sources: readonly PlaybookSource[], { config, playbookDir }: Settings): string[] {
  const paths = sources.flatMap((source) => (typeof source === 'string' ? config.path(source) : []));
  if (paths.length === 0) return playbookDir ? [playbookDir] : [];
  return paths.filter(isFile).map((path) => dirname(path));
}
