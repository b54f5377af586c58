// Replaces methods of WebGPU's objects. The page goes on holding the browser's own objects, and what we know of
// each is kept beside it, in a WeakMap.

/** A method of `T`, with its receiver. */
export type Method<T, K extends keyof T> = T[K] extends (...args: infer A) => infer R ? (this: T, ...args: A) => R : never;

/** Replaces a method, if this browser has it. `make` is given the one that was there. */
export function patch<T extends object, K extends keyof T>(
  target: T,
  name: K,
  make: (raw: Method<T, K>) => Method<T, K>,
): void {
  const raw = target[name];
  if (typeof raw !== "function") return;
  Object.defineProperty(target, name, { value: make(raw as Method<T, K>), configurable: true, writable: true });
}

const patchedPrototypes = new WeakSet<object>();

/**
 * Has `apply` patch the prototype of `instance`, once. It suits objects of which there are many.
 * Going by an instance needs no `GPU…` globals, which Node has only if the program installs them.
 */
export function patchClassOf<T extends object>(instance: T, apply: (prototype: T) => void): void {
  const prototype = Object.getPrototypeOf(instance) as T;
  if (patchedPrototypes.has(prototype)) return;
  patchedPrototypes.add(prototype);
  apply(prototype);
}

/** A descriptor with some members changed. The page's own is left as it is, since it may be used again. */
export function changed<T extends object>(descriptor: T, changes: Partial<T>): T {
  if (Object.getPrototypeOf(descriptor) === Object.prototype) return { ...descriptor, ...changes };
  // Its members may be getters of a class.
  return new Proxy({} as T, { get: (_, key) => Reflect.get(Object.hasOwn(changes, key) ? changes : descriptor, key) });
}
