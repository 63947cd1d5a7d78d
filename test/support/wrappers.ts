import { quote } from '../../src/session/script.ts';

/** Shell code for a throwaway root. `on` puts a script in a program's place, in which $real is the program itself. */
export function wrap(program, code) {
  const locate = `path=$(command -v ${program}) kept=/usr/local/wrapped/${program}`;
  const script = quote(`#!/bin/sh\nreal=/usr/local/wrapped/${program}\n${code}\n`);
  return {
    on: `${locate}; mkdir -p "\${kept%/*}"; cp -L "$path" "$kept"; rm "$path"; printf %s ${script} >"$path"; chmod +x "$path"`,
    off: `${locate}; mv "$kept" "$path"`,
  };
}
