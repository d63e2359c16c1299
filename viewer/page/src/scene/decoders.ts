// The decoders of compressed models. Each is fetched only when a model first needs it.
import type { Texture, WebGLRenderer } from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import type { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

/** A loader starts its workers from a `blob:`, and those would get the page's policy. This starts them through a file that has its own. */
function withOwnPolicy<T extends object>(loader: T): T {
  let source = '';
  return Object.defineProperty(loader, 'workerSourceURL', { get: (): string => `decoder-worker.js#${source}`, set: (url: string): void => void (source = url) });
}

const draco = withOwnPolicy(new DRACOLoader().setDecoderPath('./').setWorkerLimit(2));
const ktx2 = withOwnPolicy(new KTX2Loader().setTranscoderPath('./').setWorkerLimit(2));

/** Chooses the formats that textures are turned into. */
export function decodeFor(renderer: WebGLRenderer): void {
  ktx2.detectSupport(renderer);
}

export const readKtx2 = (bytes: ArrayBuffer): Promise<Texture> => new Promise((resolve, reject) => ktx2.parse(bytes, resolve, reject));

export async function addDecoders(loader: GLTFLoader): Promise<void> {
  const { MeshoptDecoder } = await import('three/addons/libs/meshopt_decoder.module.js');
  loader.setDRACOLoader(draco).setKTX2Loader(ktx2).setMeshoptDecoder(MeshoptDecoder);
}
