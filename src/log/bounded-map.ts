/** A cache that forgets everything once it is full. That is cheaper than tracking which entry was used last. */
export class BoundedMap<Key, Value> {
  private entries = new Map<Key, Value>();
  private size = 0;

  constructor(private readonly maxSize: number) {}

  get(key: Key): Value | undefined {
    return this.entries.get(key);
  }

  set(key: Key, value: Value, size: number): void {
    if (this.size > this.maxSize) this.clear();
    this.entries.set(key, value);
    this.size += size;
  }

  /** The value of a key, made now if it is not there. Its size is 1 unless given. */
  remembered(key: Key, make: () => Value, size = 1): Value {
    let value = this.entries.get(key);
    if (value === undefined && !this.entries.has(key)) this.set(key, (value = make()), size);
    return value as Value;
  }

  clear(): void {
    this.entries = new Map();
    this.size = 0;
  }
}
