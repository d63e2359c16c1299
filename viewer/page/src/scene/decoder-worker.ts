// Runs one of three.js's decoders, whose address follows the `#`. Those need `eval`, which only this worker's policy allows.
declare function importScripts(url: string): void;

importScripts(location.hash.slice(1));
