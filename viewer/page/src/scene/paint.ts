// Makes the material that a script has given a model, from streamed images.
import { DoubleSide, MeshPhongMaterial, RepeatWrapping, SRGBColorSpace, Texture } from 'three';
import type { ModelFile, Paint } from 'whipcord-client';
import type { ReadFile } from '../source';
import { messageOf } from '../ui/dom';
import { readKtx2 } from './decoders';
import type { ModelListener } from './models';

const MAPS = ['map', 'normalMap', 'specularMap'] as const;

async function loadTexture(file: ModelFile, readFile: ReadFile, isFlipped: boolean): Promise<Texture> {
  const content = await readFile(file.resource, file.path);
  if (!content) throw new Error('it is missing');
  const options: ImageBitmapOptions = { imageOrientation: isFlipped ? 'flipY' : 'from-image', colorSpaceConversion: 'none' };
  const texture = /\.ktx2$/i.test(file.path) ? await readKtx2(await content.arrayBuffer()) : new Texture(await createImageBitmap(content, options));
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.anisotropy = 4;
  texture.needsUpdate = true;
  return texture;
}

/** The images are added as they load. A built-in shape has its images the other way up than a glTF. */
export function makeMaterial({ color, images, tiling }: Paint, isShape: boolean, readFile: ReadFile, onModel: ModelListener): MeshPhongMaterial {
  const material = new MeshPhongMaterial({ color: color ?? 0xffffff, specular: images[2] ? 0x888888 : 0x111111, side: DoubleSide });
  if (!isShape) material.normalScale.y = -1;
  MAPS.forEach((map, index) => {
    const file = images[index];
    if (!file) return;
    loadTexture(file, readFile, isShape).then((texture) => {
      texture.repeat.fromArray(tiling);
      if (map === 'map') texture.colorSpace = SRGBColorSpace;
      material[map] = texture;
      material.needsUpdate = true;
    }, (error: unknown) => onModel(file, [`can't be used as a texture: ${messageOf(error)}`]));
  });
  return material;
}
