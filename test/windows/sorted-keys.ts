const byKey = ([one], [other]) => (one < other ? -1 : 1);

/** PowerShell gives a table's keys in another order each time. */
export const withSortedKeys = (value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(byKey)) : value;
