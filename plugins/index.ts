import type { Builtins } from 'fettle/internal';
import action from './action/index.ts';
import become from './become/index.ts';
import cache from './cache/index.ts';
import callback from './callback/index.ts';
import collections from './collections/index.ts';
import connection from './connection/index.ts';
import filter from './filter/index.ts';
import inventory from './inventory/index.ts';
import lookup from './lookup/index.ts';
import module from './module/index.ts';
import shell from './shell/index.ts';
import strategy from './strategy/index.ts';
import terminal from './terminal/index.ts';
import test from './test/index.ts';
import vars from './vars/index.ts';

export const builtins: Builtins = {
  action,
  become,
  cache,
  callback,
  connection,
  filter,
  inventory,
  lookup,
  module,
  shell,
  strategy,
  terminal,
  test,
  vars,
  collections,
};
