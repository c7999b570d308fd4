export const spriteImage = 0;
export const sprite2Image = 1;
export const haloImage = 2;
export const imagePixels = 128;
export const imageFiles = ["sprite.svg", "sprite2.svg", "halo.svg"];

/** How much larger than a mover each image is drawn. */
export const imageScales = [1, 1, 1.35];

export type Colour = readonly [red: number, green: number, blue: number];

const unowned = 0x66759a;
/** In an order that keeps players who join in turn far apart. */
const playerColours = [
  0x4eead0, 0xffb42e, 0xff5c7a, 0x5c9dff, 0xb6f04a, 0xc77dff, 0xff7a3d, 0xff8fe0, 0x3ecf6e, 0xfff066, 0x45d4ff,
  0x8b7dff, 0xd9a679, 0xe83fc4, 0xa5d8c0, 0xe8413a,
];

/** From 0 to 1. The first is for movers that nobody owns. */
export const palette = [unowned, ...playerColours].map(
  (hex): Colour => [(hex >> 16) / 255, ((hex >> 8) & 255) / 255, (hex & 255) / 255],
);

export function paletteIndex(player: number): number {
  return player === 0 ? 0 : 1 + ((player - 1) % playerColours.length);
}

export function cssColour(colour: Colour): string {
  return `rgb(${colour.map((channel) => Math.round(channel * 255)).join(" ")})`;
}

/** All the images side by side, in grey. */
export async function loadAtlas(): Promise<HTMLCanvasElement> {
  const images = await Promise.all(imageFiles.map(loadImage));
  const atlas = Object.assign(document.createElement("canvas"), {
    width: imagePixels * images.length,
    height: imagePixels,
  });
  images.forEach((image, at) => atlas.getContext("2d")?.drawImage(image, at * imagePixels, 0));
  return atlas;
}

function loadImage(file: string): Promise<HTMLImageElement> {
  return new Promise((resolve, reject) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Error(`could not load ${file}`));
    image.src = file;
  });
}
