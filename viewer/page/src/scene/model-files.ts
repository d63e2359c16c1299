// The files that a model is made of. It may refer to what it embeds and to its resource's other files, and to nothing else.
import type { ModelFile } from 'whipcord-client';
import type { ReadFile } from '../source';
import type { GltfHeader } from './model-check';

/** References are resolved as URLs under this one, which is never fetched. */
const ROOT = 'https://resource.invalid/root/';
/** A model is needed whole, so a larger one is shown as a marker. */
const MAX_FILE_BYTES = 128 << 20;
const EMBEDDED = /^(data|blob):/;

/** three.js wants a URL for each reference at once, so the files are read beforehand and given `blob:` URLs. */
export class ModelFiles {
  /** By path within the resource. */
  private readonly urls = new Map<string, string>();

  constructor(private readonly model: ModelFile, private readonly readFile: ReadFile) {}

  async readModel(): Promise<ArrayBuffer> {
    return (await this.read(this.model.path)).arrayBuffer();
  }

  /** Reads the files that the model refers to. It fails for a missing buffer, and leaves a missing image to the loader. */
  async prepare({ buffers = [], images = [] }: GltfHeader): Promise<void> {
    for (const [references, isOptional] of [[buffers, false], [images, true]] as const) {
      for (const { uri } of references) {
        if (typeof uri !== 'string' || EMBEDDED.test(uri)) continue;
        const path = this.resolve(uri);
        if (this.urls.has(path)) continue;
        const content = await this.read(path).catch((error: unknown) => {
          if (!isOptional) throw error;
          return new Blob();
        });
        this.urls.set(path, URL.createObjectURL(content));
      }
    }
  }

  urlOf(uri: string): string {
    return EMBEDDED.test(uri) ? uri : (this.urls.get(this.resolve(uri)) ?? 'data:,');
  }

  release(): void {
    this.urls.forEach((url) => URL.revokeObjectURL(url));
  }

  private resolve(uri: string): string {
    const { origin, pathname } = new URL(uri, ROOT + this.model.path.split('/').map(encodeURIComponent).join('/'));
    if (!(origin + pathname).startsWith(ROOT)) throw new Error('it refers to a file outside its resource');
    const path = (origin + pathname).slice(ROOT.length);
    try {
      return decodeURIComponent(path);
    } catch {
      // Some exporters don't escape a percent sign.
      return path;
    }
  }

  private async read(path: string): Promise<Blob> {
    const content = await this.readFile(this.model.resource, path);
    if (!content) throw new Error(`${path} is missing`);
    if (content.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than ${MAX_FILE_BYTES >> 20} MiB`);
    return content;
  }
}
