/** What the modules can ask of Rust. The first two come from the engine's adapter, and the rest from `api/natives.rs`. */
declare const host: {
  /** Whether it is a player, a prop or another object that lives in the host. */
  isHandle(value: unknown): boolean;
  /** Only boa has this, since it has no `ArrayBuffer.prototype.transfer`. */
  detach?(buffer: ArrayBuffer): void;
  randomBytes(count: number): Uint8Array;
  fromBase64(text: string): string | null;
  toBase64(text: string): string | null;
  collate(a: string, b: string, options?: Record<string, boolean>): number;
};
