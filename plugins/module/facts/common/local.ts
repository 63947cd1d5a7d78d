import { IniFile, nameOf, TASK_ENVIRONMENT, tryParseJson, unlessRefused } from 'fettle/internal';
import { type Dict, sh, type Value } from 'fettle/plugin';
import type { Collector } from '../shared/collector.ts';

const PREFIX = 'fact ';

export const local: Collector = {
  needs: ({ factPath }) => ({
    outputs: {
      local: sh`for file in ${factPath}/*.fact; do
  [ -f "$file" ] || { [ -h "$file" ] && [ ! -e "$file" ]; } || continue
  section ${PREFIX}"$file"
  if [ ! -e "$file" ]; then
    section "dangling $file"
  elif [ -x "$file" ]; then
    { said=$(${TASK_ENVIRONMENT}; exec "$file" 2>&1 >&3 3>&-); rc=$?; } 3>&1
    [ $rc = 0 ] || { section "failure $file"; printf 'rc: %s, err: %s' $rc "$said"; }
  else
    cat -- "$file"
  fi
done`,
    },
  }),
  parse(survey, { warn }) {
    const facts: Dict = new Map();
    // As in Ansible, a file that cannot be used gives a warning, and the same words as its value.
    const complain = (message: string) => {
      warn(message);
      return message;
    };
    for (const [section, text] of survey.outputs) {
      if (!section.startsWith(PREFIX)) continue;
      const path = section.slice(PREFIX.length);
      const failure = survey.outputs.get(`failure ${path}`);
      const trouble = survey.outputs.has(`dangling ${path}`)
        ? `Could not stat fact (${path}): the link leads nowhere`
        : failure && `Failure executing fact script (${path}), ${failure}`;
      const value = trouble ? complain(trouble) : parseFact(path, text);
      const usable = value === undefined ? complain(`error loading facts as ini or JSON: check ${path}`) : value;
      facts.set(nameOf(path).slice(0, -'.fact'.length), usable);
    }
    return { local: facts };
  },
};

function parseFact(path: string, text: string): Value | undefined {
  const json = tryParseJson(text.replace(/^\ufeff/, ''));
  return json === undefined ? unlessRefused(() => parseIni(path, text)) : json;
}

function parseIni(path: string, text: string): Dict {
  const ini = new IniFile({ path, text });
  const entriesOf = (name: string): Dict =>
    new Map(Array.from(ini.section(name) ?? [], ([key, entry]) => [key, ini.interpolate(name, entry)]));
  return new Map(ini.sectionNames.map((name) => [name, entriesOf(name)]));
}
