// Decodes an image with the browser's own decoder, which shares nothing with how the bridge crops and scales.

/** Resolves to the image's size, and the colour at each `[across, down]`, given as fractions of that size. */
export function inspectImage(page, bytes, points = []) {
  const inspect = async ([base64, points]) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    const colourAt = ([across, down]) => [...context.getImageData(across * width, down * height, 1, 1).data];
    return { width, height, colours: points.map(colourAt) };
  };
  return page.evaluate(inspect, [bytes.toString("base64"), points]);
}
