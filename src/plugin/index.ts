// The public plugin API, `fettle/plugin`. The built-in plugins use nothing else.

export * from '../session/host.ts';
export * from '../session/script.ts';
export * from '../template/contracts.ts';
export * from '../values/boolean.ts';
export * from '../values/deferred.ts';
export * from '../values/diagnostic.ts';
export * from '../values/lazy-dict.ts';
export * from '../values/plain.ts';
export * from '../values/positions.ts';
export * from '../values/suggest.ts';
export * from '../values/text.ts';
export * from '../values/value.ts';
export * from './catalog.ts';
export * from './controller.ts';
export * from './converge.ts';
export * from './events.ts';
export * from './module.ts';
export * from './options/expand-path.ts';
export * from './options/options.ts';
export * from './options/spec.ts';
export * from './run-module.ts';
