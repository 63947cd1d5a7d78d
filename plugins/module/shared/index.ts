// Reading and writing files on a host. To edit one:
//
//   read: (host, args) => readFile(host, args.path, { content: true, follow: true, attributes: args }),
//   decide: (file, args) => planWrite(file, edited(textOf(file)), args),

export * from './accounts.ts';
export * from './attributes.ts';
export * from './checksum.ts';
export * from './directory.ts';
export * from './flags.ts';
export * from './group-by.ts';
export * from './mode.ts';
export * from './new-file.ts';
export * from './options.ts';
export * from './paths.ts';
export * from './read.ts';
export * from './scratch.ts';
export {
  copyLabel,
  keepLabel,
  knownLabel,
  labelLikeParent,
  labelNew,
  labelOptions,
  labelParts,
  orDefaultLabel,
} from './selinux.ts';
export * from './status.ts';
export * from './tree.ts';
export * from './tree-attributes.ts';
export * from './write.ts';
export { scratchName } from './write-script.ts';
