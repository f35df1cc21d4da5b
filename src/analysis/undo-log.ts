import { checkMemory } from '../log/capacity';

const STEPS_BETWEEN_CHECKS = 256;

/** Runs the steps of a stage so that the last ones can be undone. Steps change state only with `put` and `assign`. */
export class UndoLog {
  /** Undefined during the permanent steps, whose changes need not be recorded. */
  private undos: (() => void)[] | undefined;

  /**
   * Undoes the last run, apart from its permanent steps. Then runs a step for each item, the first ones permanently.
   */
  run<T, Result>(items: readonly T[], permanentCount: number, step: (item: T, index: number) => Result): Result[] {
    for (const undo of this.undos?.reverse() ?? []) undo();
    this.undos = undefined;
    return items.map((item, index) => {
      if (index === permanentCount) this.undos = [];
      if (index % STEPS_BETWEEN_CHECKS === 0) checkMemory();
      return step(item, index);
    });
  }

  /** A value of undefined removes the key. */
  put<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): void {
    this.undos?.push(write.bind(undefined, map, key, map.get(key)));
    write(map, key, value);
  }

  assign<Holder, Field extends keyof Holder>(holder: Holder, field: Field, value: Holder[Field]): void {
    const before = holder[field];
    this.undos?.push(() => (holder[field] = before));
    holder[field] = value;
  }
}

function write(map: Map<unknown, unknown>, key: unknown, value: unknown): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}
