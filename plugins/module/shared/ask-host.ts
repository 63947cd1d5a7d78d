import { shellFunctions } from 'fettle/internal';

/** A function of shell/facts.sh, for a survey's `outputs`. */
export const askHost = shellFunctions(import.meta.dirname, 'facts');
