import type { Settings } from 'fettle/internal';
import { jsonFormat, type ResultFormat } from './format.ts';
import { yamlFormat } from './yaml-format.ts';

export function chosenFormat(settings: Settings): ResultFormat {
  return settings.callbackResultFormat === 'yaml' ? yamlFormat(settings) : jsonFormat(settings);
}
