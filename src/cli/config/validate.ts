import { describeSettings, type SettingState } from '../../config/describe.ts';
import type { Settings } from '../../config/settings.ts';
import { splitKey } from '../../config/table/spec.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';

/** An error for each key of ansible.cfg that is no setting, and a warning for each setting that has no effect. */
export function validate(settings: Settings): Diagnostic[] {
  const states = [...describeSettings(settings).values()];
  return [...unknownKeys(settings, states), ...states.flatMap(ineffective)];
}

/** Sections that fettle has no setting in belong to plugins, and pass. */
function unknownKeys({ config }: Settings, states: readonly SettingState[]): Diagnostic[] {
  const ini = config.file?.ini;
  const known = states.flatMap(({ spec }) => spec.ini.map(splitKey));
  return (ini?.sectionNames ?? []).flatMap((section) => {
    const keys = known.filter((entry) => entry.section === section).map(({ key }) => key);
    const unknown = [...(ini?.section(section) ?? [])].filter(([key]) => keys.length > 0 && !keys.includes(key));
    return unknown.map(([key, { span }]) => {
      const elsewhere = known.find((entry) => entry.key === key);
      const hint = elsewhere ? `it belongs in [${elsewhere.section}]` : didYouMean(key, keys);
      return {
        severity: 'error',
        code: 'unknown-setting',
        summary: `[${section}] has no setting "${key}"`,
        span,
        hint,
      };
    });
  });
}

function ineffective({ hasEffect, origin, spec }: SettingState): Diagnostic[] {
  if (hasEffect || origin.from !== 'file') return [];
  const summary = `${splitKey(origin.key).key} has no effect`;
  return [{ severity: 'warning', code: 'setting-no-effect', summary, span: origin.span, hint: spec.doc }];
}
