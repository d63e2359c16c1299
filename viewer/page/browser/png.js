// Makes a screenshot small enough to keep in the repository.
import upng from 'upng-js';

/** A palette makes it a third of the size, and a faint dither keeps the sky from banding. */
export function shrink(png) {
  const image = upng.decode(png);
  const dither = (pixel) => [-3, 1, 3, -1][((pixel % image.width) % 2) + 2 * (Math.floor(pixel / image.width) % 2)];
  const bytes = new Uint8ClampedArray(upng.toRGBA8(image)[0]).map((byte, index) => (index % 4 === 3 ? byte : byte + dither(index >> 2)));
  return Buffer.from(upng.encode([bytes.buffer], image.width, image.height, 256));
}
