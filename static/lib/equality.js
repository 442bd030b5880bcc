// Comparison by value.

/** Compare arrays, plain objects and sets by their contents, and other objects by identity. */
export function isEqual(first, second) {
  if (Object.is(first, second)) return true;
  if (!first || first.constructor !== second?.constructor) return false;
  if (first.constructor === Set) return first.size === second.size && first.isSubsetOf(second);
  if (first.constructor !== Array && first.constructor !== Object) return false;
  const keys = Object.keys(first);
  return (
    keys.length === Object.keys(second).length &&
    keys.every((key) => Object.hasOwn(second, key) && isEqual(first[key], second[key]))
  );
}
