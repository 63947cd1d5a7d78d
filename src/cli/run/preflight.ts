import { ExitCode } from '../../diagnostics/diagnostic.ts';
import { shortPlace } from '../../diagnostics/short-place.ts';
import { plural } from '../../diagnostics/wording.ts';
import type { ModuleFallback, Preflight, TaskPlace } from '../../inspect/preflight/preflight.ts';
import type { Screen } from '../display/screen.ts';
import { annotate } from './annotations.ts';

/** Gives the exit code: that of --syntax-check when the project cannot run. */
export function printPreflight(preflight: Preflight, screen: Screen): number {
  const { problems, taskCount, needPython, onController, fallbacks, unchecked } = preflight;
  for (const problem of problems) {
    screen.diagnostic(problem, { stderr: false });
    screen.print('');
    if (screen.underGitHubActions && problem.severity === 'error') annotate(screen, screen.masked(problem));
  }
  printPlaces('These tasks need Python on their hosts:', needPython, screen);
  printPlaces('For network devices, these tasks act on the controller:', onController, screen);
  printFallbacks(fallbacks, screen);
  printPlaces('Only the run can name what these tasks use, so that was not checked:', unchecked, screen);

  screen.print(`fettle follows ansible-core ${preflight.follows.version}, ${preflight.follows.reason}.`);
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const counts = `${plural(errors, 'error')}, ${plural(problems.length - errors, 'warning')}`;
  const exception = fallbacks.some(({ installation }) => !installation) ? ', except in the cases above' : '';
  const python = needPython.length === 0 && errors === 0 ? ` None of them needs Python on its hosts${exception}.` : '';
  screen.print(`Checked ${plural(taskCount, 'task')}: ${counts}.${python}`);
  screen.print(errors > 0 ? 'The project cannot run as it is.' : 'The project can run.', {
    tone: errors > 0 ? 'error' : 'ok',
  });
  return errors > 0 ? ExitCode.parseError : ExitCode.ok;
}

function printPlaces(title: string, places: readonly TaskPlace[], screen: Screen): void {
  printList(
    title,
    places.map(({ action, span }) => `${span ? `${shortPlace(span)}: ` : ''}${action}`),
    screen,
  );
}

function printFallbacks(fallbacks: readonly ModuleFallback[], screen: Screen): void {
  for (const installation of new Set(fallbacks.map((fallback) => fallback.installation))) {
    const title = installation
      ? `These modules fail in the cases given, unless you ${installation}:`
      : "These modules run Ansible's Python module in the cases given:";
    const alike = fallbacks.filter((fallback) => fallback.installation === installation);
    printList(
      title,
      alike.map(({ module, when }) => `${module}: ${when}`),
      screen,
    );
  }
}

function printList(title: string, lines: readonly string[], screen: Screen): void {
  if (lines.length > 0) screen.print([title, ...lines.map((line) => `  ${line}`), '\n'].join('\n'));
}
