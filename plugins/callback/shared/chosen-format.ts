import type { Settings } from 'fettle/plugin';
import { jsonFormat, type ResultFormat } from './format.ts';
import { yamlFormat } from './yaml-format.ts';

export function chosenFormat(settings: Settings): ResultFormat {
  return settings.callbackResultFormat === 'yaml' ? yamlFormat(settings) : jsonFormat(settings);
}
