import { describeSettings } from '../../config/describe.ts';
import type { Settings } from '../../config/settings.ts';
import { splitKey } from '../../config/spec.ts';
import type { Problem } from '../../values/diagnostic.ts';
import { didYouMean } from '../../values/suggest.ts';

/** The keys of ansible.cfg that are no setting. Sections that fettle has no setting in belong to plugins and pass. */
export function unknownKeys(settings: Settings): Problem[] {
  const ini = settings.config.file?.ini;
  const known = [...describeSettings(settings).values()].flatMap(({ spec }) => spec.ini.map(splitKey));
  return (ini?.sectionNames ?? []).flatMap((section) => {
    const keys = known.filter((entry) => entry.section === section).map(({ key }) => key);
    const unknown = [...(ini?.section(section) ?? [])].filter(([key]) => keys.length > 0 && !keys.includes(key));
    return unknown.map(([key, { span }]) => {
      const elsewhere = known.find((entry) => entry.key === key);
      const hint = elsewhere ? `it belongs in [${elsewhere.section}]` : didYouMean(key, keys);
      return { code: 'unknown-setting', summary: `[${section}] has no setting "${key}"`, span, hint };
    });
  });
}
