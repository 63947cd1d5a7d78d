export const knownDifference = () => undefined;
