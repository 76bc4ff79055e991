import { PNG } from "pngjs";

/** A PNG's size, and its colour at the top and at the bottom left, as `[width, height, "r,g,b", "r,g,b"]`. */
export function outline(bytes) {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes));
  const colourAt = (y) => data.subarray((y * width + 5) * 4, (y * width + 5) * 4 + 3).join();
  return [width, height, colourAt(5), colourAt(height - 5)];
}

export const [RED, BLUE] = ["255,0,0", "0,0,255"];
