import { shellFunctions } from 'fettle/internal';

const account = shellFunctions(import.meta.dirname, 'account');
export const localEntry = account('local_entry');
export const passwdEntry = account('passwd_entry');
export const groupEntry = account('group_entry');
