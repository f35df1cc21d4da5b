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

  clear(): void {
    this.entries = new Map();
    this.size = 0;
  }
}
