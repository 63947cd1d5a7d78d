import { Chalk, type ChalkInstance } from 'chalk';
import type { Settings } from '../../config/settings.ts';
import type { Report } from '../../diagnostics/diagnostic.ts';
import type { Tone } from '../../plugin/callback.ts';

export type Palette = Readonly<Record<Tone, (text: string) => string>>;

export function paletteOf(settings: Settings, report: Report): Palette {
  const chalk = new Chalk({ level: 2 });
  const color = (name: string) => {
    const style = styleOf(chalk, name);
    if (!style) report({ severity: 'warning', code: 'bad-color', summary: `"${name}" is not a colour` });
    return style ?? String;
  };
  return {
    ok: color(settings.colorOk),
    changed: color(settings.colorChanged),
    skip: color(settings.colorSkip),
    error: color(settings.colorError),
    unreachable: color(settings.colorUnreachable),
    warn: color(settings.colorWarn),
    deprecate: color(settings.colorDeprecate),
    debug: color(settings.colorDebug),
    verbose: color(settings.colorVerbose),
    included: color(settings.colorIncluded),
    diffAdd: color(settings.colorDiffAdd),
    diffRemove: color(settings.colorDiffRemove),
    diffLines: color(settings.colorDiffLines),
  };
}

const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan'] as const;

/** Ansible's names: "red", "bright blue", "dark gray", "color208", "rgb520" and "gray12". */
function styleOf(chalk: ChalkInstance, name: string): ((text: string) => string) | undefined {
  const [, scale, digits = ''] = /^(color|gray|rgb(?=[0-5]{3}$))(\d+)$/.exec(name) ?? [];
  if (scale === 'color') return chalk.ansi256(Number(digits));
  if (scale === 'gray') return chalk.ansi256(232 + Number(digits));
  if (scale === 'rgb') return chalk.ansi256(16 + Number.parseInt(digits, 6));
  if (name === 'normal') return String;
  if (name === 'white') return chalk.bold.white;
  if (name === 'bright gray') return chalk.white;
  if (name === 'dark gray') return chalk.gray;
  const hue = HUES.find((known) => known === name.replace('bright ', '').replace('purple', 'magenta'));
  return hue && (name.startsWith('bright ') ? chalk.bold[hue] : chalk[hue]);
}
