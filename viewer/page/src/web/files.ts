// In a web view: serves a page's files to it. The frame can fetch nothing, so each file gets a `blob:` address.

/** What the page's folder seems to be at. Nothing is ever fetched from there. */
const ROOT = 'https://resource.invalid/';

const TYPES: Record<string, string> = {
  js: 'text/javascript', mjs: 'text/javascript', css: 'text/css', json: 'application/json', svg: 'image/svg+xml', wasm: 'application/wasm',
};
/** A quoted path with an extension, as a bundler writes an image's address or a module's. */
const QUOTED_PATH = /(["'`])(\.{0,2}\/[^"'`\s]*\.\w+)\1/g;
const CSS_REFERENCE = /(url\(\s*|@import\s*(?=["']))(["']?)([^"')]+)\2/g;

const extensionOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1).toLowerCase();
const isScript = (path: string): boolean => TYPES[extensionOf(path)] === 'text/javascript';
export const addressOf = (path: string): string => new URL(path.replace(/[%#?]/g, encodeURIComponent), ROOT).href;

export class Files {
  /** Each file's path, by the address that it seems to have. */
  private readonly paths = new Map<string, string>();
  private readonly urls = new Map<string, string>();

  /** `texts` has the content of each script and style sheet. */
  private constructor(private readonly blobs: Map<string, Blob>, private readonly texts: Map<string, string>) {
    for (const path of blobs.keys()) this.paths.set(ROOT + path, path);
  }

  static async read(blobs: Map<string, Blob>): Promise<Files> {
    const sources = [...blobs].filter(([path]) => isScript(path) || extensionOf(path) === 'css');
    return new Files(blobs, new Map(await Promise.all(sources.map(async ([path, blob]) => [path, await blob.text()] as const))));
  }

  /** For an import map: where each module really is. */
  imports(): Record<string, string> {
    return Object.fromEntries([...this.blobs.keys()].filter(isScript).map((path) => [addressOf(path), this.urlOf(path)]));
  }

  /** The `blob:` address of the file that a reference means, or else the reference. */
  locate(reference: string, base = ROOT): string {
    const path = this.find(reference, base);
    return path === undefined ? reference : this.urlOf(path) + (/#.*/.exec(reference)?.[0] ?? '');
  }

  rewriteStyle(css: string, base = ROOT): string {
    return css.replace(CSS_REFERENCE, (_, start: string, quote: string, reference: string) => start + quote + this.locate(reference, base) + quote);
  }

  /** A `blob:` module has no folder, so its references are made whole. Modules and style sheets keep their names, which loaders go by. */
  private rewriteScript(source: string, base: string): string {
    return source.replaceAll('import.meta.url', JSON.stringify(base)).replace(QUOTED_PATH, (whole, quote: string, reference: string) => {
      const path = this.find(reference, base) ?? this.find(reference, ROOT);
      return path === undefined ? whole : quote + (this.texts.has(path) ? addressOf(path) : this.urlOf(path)) + quote;
    });
  }

  private find(reference: string, base: string): string | undefined {
    try {
      const { origin, pathname } = new URL(reference, base);
      return this.paths.get(origin + decodeURIComponent(pathname));
    } catch {
      return undefined;
    }
  }

  private urlOf(path: string): string {
    const known = this.urls.get(path);
    if (known !== undefined) return known;
    // Style sheets may import each other in a circle.
    this.urls.set(path, 'data:,');
    const [text, base] = [this.texts.get(path), addressOf(path)];
    const content = text === undefined ? this.blobs.get(path) : isScript(path) ? this.rewriteScript(text, base) : this.rewriteStyle(text, base);
    const url = URL.createObjectURL(new Blob([content ?? ''], { type: TYPES[extensionOf(path)] }));
    this.urls.set(path, url);
    return url;
  }
}
