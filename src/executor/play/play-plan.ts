import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { type KeywordName, keywordValue } from '../../playbook/keywords.ts';
import type { Play } from '../../playbook/play.ts';
import type { PlayInfo } from '../../plugin/events.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { Template } from '../../values/deferred.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import { PlayVariables } from '../../variables/play-variables.ts';
import type { Run } from '../run/run.ts';
import { lenientText } from '../task/lenient.ts';
import { orderHosts } from './batches.ts';

/** A play's own keywords, rendered. They see no host's variables. */
export interface PlayPlan {
  readonly info: PlayInfo;
  readonly pattern: readonly string[];
  /** In the inventory's order, and in the order they run. */
  readonly selected: string[];
  readonly hosts: string[];
  readonly serial: readonly Value[];
  readonly forceHandlers: boolean;
  readonly gatherFacts: boolean | undefined;
  readonly maxFailPercentage: number | undefined;
}

export async function playTemplar(run: Run, play: Play, answers?: Dict): Promise<Templar> {
  await run.variables.enterFolder(play.folder);
  const variables = new PlayVariables(run.variables, play, undefined, answers);
  await variables.prepare();
  return run.project.templar(run.variables.scope({ play: variables }));
}

export async function planPlay(run: Run, play: Play, answers?: Dict): Promise<PlayPlan> {
  const templar = await playTemplar(run, play, answers);
  const { order, ...plan } = await settleKeywords(run, play, templar);
  const selected = run.select(plan.pattern);
  return { ...plan, selected, hosts: orderHosts(selected, order) };
}

async function settleKeywords(run: Run, play: Play, templar: Templar) {
  try {
    return await templar.settle(() => renderKeywords(run, play, templar));
  } catch (error) {
    const isPlain = error instanceof FettleError && error.exitCode === ExitCode.error;
    throw isPlain ? new FettleError(error.diagnostic, ExitCode.parseError) : error;
  }
}

function renderKeywords(run: Run, play: Play, templar: Templar) {
  const { settings } = run.project;
  const { keywords } = play.lineage;
  const keyword = <Name extends KeywordName>(name: Name) => keywordValue(keywords, name, templar);
  const pattern = [templar.render(play.hosts.value) ?? []].flat().flat().map(str);
  const info: PlayInfo = {
    id: play.lineage.id,
    name: play.fields.get('name') ? lenientText(play.name, templar) : pattern.join(','),
    strategy: keyword('strategy') ?? settings.strategy,
    checkMode: (keywords.check_mode?.value instanceof Template ? undefined : keyword('check_mode')) ?? run.check,
    span: play.fields.span,
  };
  return {
    info,
    pattern,
    order: keyword('order'),
    serial: keyword('serial')?.flat() ?? [],
    forceHandlers: keyword('force_handlers') ?? settings.forceHandlers,
    gatherFacts: keyword('gather_facts'),
    maxFailPercentage: keyword('max_fail_percentage'),
  };
}
