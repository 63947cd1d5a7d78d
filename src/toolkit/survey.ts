import type { ReadOnlyHost } from '../session/host.ts';
import { joinScripts, type Script, sh } from '../session/script.ts';
import { linesOf } from '../text/lines.ts';

/**
 * What a collector needs from the host. The needs of all collectors become one script, in which one program reads
 * every file and one more reads every link. Paths are shell patterns, and those that match nothing are left out.
 */
export interface Needs {
  readonly files?: readonly string[];
  readonly links?: readonly string[];
  /** Only whether they exist. */
  readonly paths?: readonly string[];
  /** Only whether they are installed. */
  readonly programs?: readonly string[];
  /** Each script's output, by name. A script may call `have PROGRAM`, and `section NAME` to start another output. */
  readonly outputs?: Readonly<Record<string, Script>>;
}

/** Starts each output. It differs for each run, so that a file which a user wrote cannot pose as another output. */
export const SECTION_MARK = `fettle${Math.random().toString(36).slice(2)}:`;

const PREAMBLE = sh`section() { printf '\n%s%s\n' ${SECTION_MARK} "$1"; }
have() { command -v "$1" >/dev/null; }
exec 2>/dev/null`;

export function surveyScript(needs: readonly Needs[]): Script {
  const using = (kind: Exclude<keyof Needs, 'outputs'>, command: (words: string) => string) => {
    const words = [...new Set(needs.flatMap((need) => need[kind] ?? []))];
    return words.length > 0 ? [sh`section ${kind}; eval ${command(words.join(' '))}`] : [];
  };
  const outputs = new Map(needs.flatMap((need) => Object.entries(need.outputs ?? {})));
  return joinScripts([
    PREAMBLE,
    ...using('files', (words) => `head -n 999999 /dev/null ${words}`),
    ...using('links', (words) => `QUOTING_STYLE=literal ls -ldn ${words}`),
    ...using('paths', (words) => `for p in ${words}; do [ -e "$p" ] && printf '%s\\n' "$p"; done`),
    ...using('programs', (words) => `for p in ${words}; do have $p && echo $p; done`),
    ...[...outputs].flatMap(([name, script]) => [sh`section ${name}`, script]),
    sh`exit 0`,
  ]);
}

/** One round trip. */
export async function surveyHost(host: ReadOnlyHost, ...needs: Needs[]): Promise<Survey> {
  return new Survey(await host.query(surveyScript(needs)));
}

/** The host's answer to `surveyScript`. */
export class Survey {
  readonly outputs: ReadonlyMap<string, string>;
  readonly files: ReadonlyMap<string, string>;
  /** Each link's target as it is written. */
  readonly links = new Map<string, string>();
  readonly paths: ReadonlySet<string>;
  readonly programs: ReadonlySet<string>;

  constructor(text: string) {
    this.outputs = splitNamed(text, new RegExp(`\n${SECTION_MARK}(.*)\n`));
    this.files = splitNamed(`\n${this.output('files')}`, /\n==> (.*) <==\n/);
    this.paths = new Set(this.lines('paths'));
    this.programs = new Set(this.lines('programs'));
    for (const [, path = '', target = ''] of this.output('links').matchAll(/^l[^/\n]* (\/.*?) -> (.*)$/gm)) {
      this.links.set(path, target);
    }
  }

  output(name: string): string {
    return this.outputs.get(name) ?? '';
  }

  lines(name: string): string[] {
    return linesOf(this.output(name));
  }

  /** A file's text without the space around it; undefined when it is missing, unreadable or empty. */
  value(path: string): string | undefined {
    return this.files.get(path)?.trim() || undefined;
  }
}

function splitNamed(text: string, header: RegExp): Map<string, string> {
  const parts = text.split(header);
  const named = new Map<string, string>();
  for (let i = 1; i < parts.length; i += 2) named.set(parts[i] ?? '', parts[i + 1] ?? '');
  return named;
}
