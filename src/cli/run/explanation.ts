import type { Settings } from '../../config/settings.ts';
import { shortPlace } from '../../diagnostics/short-place.ts';
import { nameSome } from '../../diagnostics/wording.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import type { Definition, HostExplanation, PlayExplanation } from '../../inspect/explain.ts';
import { asWritten, Vaulted } from '../../values/deferred.ts';
import { isDict, type Value } from '../../values/value.ts';
import type { Screen } from '../display/screen.ts';

const MOST_HOSTS_NAMED = 8;
const WIDEST_DEFINITION = 100;
const HIDDEN = '(from a vault; --show-secrets shows it)';

const isFromVault = ({ value, span }: Definition) => value instanceof Vaulted || span?.file.secret === true;

/** Prints where one variable gets its value. */
export class ExplanationPrinter {
  constructor(
    private readonly screen: Screen,
    private readonly variable: string,
    private readonly settings: Settings,
  ) {}

  play({ name, hosts, atRunTime }: PlayExplanation): void {
    this.screen.banner(`PLAY [${name}]`);
    if (hosts.length === 0) this.screen.print('no hosts matched', { tone: 'skip' });
    this.hosts(hosts);
    if (atRunTime.length > 0) this.screen.print('\nAs the play runs, this can override it:', { tone: 'changed' });
    for (const { what, span } of atRunTime) this.screen.print(`  ${span ? `${shortPlace(span)}: ` : ''}${what}`);
  }

  /** Hosts with the same story share it. */
  hosts(hosts: readonly HostExplanation[]): void {
    const groups = new Map<string, string[]>();
    for (const explanation of hosts) {
      const story = this.screen.mask(this.#story(explanation).join('\n'));
      getOrAdd(groups, story, () => []).push(explanation.host);
    }
    for (const [story, names] of groups) {
      this.screen.print([{ text: `${nameSome(names, MOST_HOSTS_NAMED)}:`, tone: 'ok' }, { text: ` ${story}` }]);
    }
  }

  #story(explanation: HostExplanation): string[] {
    const { definitions, narrower, value } = explanation;
    const merged = this.settings.hashBehaviour === 'merge' && isDict(value);
    return [
      this.#verdict(explanation),
      ...definitions.map((definition, i) =>
        this.#describe(i === 0 ? 'from' : merged ? 'merged onto' : 'overrides', definition),
      ),
      ...narrower.map((definition) => this.#describe('in some tasks', definition)),
    ];
  }

  #verdict({ definitions: [winner], value, obstacle, hint }: HostExplanation): string {
    const { variable } = this;
    if (obstacle) return `${variable} is known only when the play runs (${obstacle})`;
    if (value === undefined) return `${variable} is not defined${hint ? `; ${hint}` : ''}`;
    if (!winner) return `${variable} = ${this.#show(value)}, which fettle works out`;
    return `${variable} = ${this.#isHidden(winner) ? HIDDEN : this.#show(value)}`;
  }

  #describe(relation: string, definition: Definition): string {
    const { origin, span, value } = definition;
    // Masking comes first, since a secret that is cut short would no longer be recognised.
    const text = this.#isHidden(definition) ? HIDDEN : this.screen.mask(this.#show(asWritten(value)));
    const brief = text.length > WIDEST_DEFINITION ? `${text.slice(0, WIDEST_DEFINITION)}…` : text;
    return `  ${relation.padEnd(13)} ${span ? `${shortPlace(span)} (${origin})` : origin}: ${brief}`;
  }

  #show(value: Value): string {
    return dumpJson(value, { ensureAscii: false, lenient: true });
  }

  #isHidden(definition: Definition): boolean {
    return isFromVault(definition) && this.screen.hidesSecrets;
  }
}
