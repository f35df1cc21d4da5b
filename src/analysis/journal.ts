/** Runs the steps of a stage so that its last ones can be taken back. They must change its state only through here. */
export class Journal {
  /** Undefined while the steps are for good. */
  private undos: (() => void)[] | undefined;

  /** Takes back the tentative steps of the last run. Of the new ones, the first `forGood` stay. */
  run<T, Result>(items: readonly T[], forGood: number, step: (item: T) => Result): Result[] {
    for (const undo of this.undos?.reverse() ?? []) undo();
    this.undos = undefined;
    return items.map((item, index) => {
      if (index === forGood) this.undos = [];
      return step(item);
    });
  }

  /** Undefined removes the key. */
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
