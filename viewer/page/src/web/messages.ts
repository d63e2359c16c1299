// What the page and a web view's frame say to each other, over a channel that only the two have.
export interface Start {
  /** The HTML file, among `files`. */
  page: string;
  /** By path from the page's folder. */
  files: Map<string, Blob>;
}

/** An event's name, and its payload as JSON text. */
export type ViewEvent = [name: string, text: string];
