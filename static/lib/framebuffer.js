// An opaque image with antialiased drawing, in pixels. A colour is a result of `packColor`.
//
// A map has thousands of short lines and small glyphs. Without a GPU, a canvas spends several times
// longer on each such call than these loops spend on its pixels.

const OPAQUE = 0xff << 24;
const MAX_ALPHA = 256;
const SUBPIXEL_BITS = 8;

/** Convert a CSS colour to a little-endian RGBA pixel. */
export function packColor(cssColor) {
  const { r, g, b } = d3.rgb(cssColor);
  return OPAQUE | (b << 16) | (g << 8) | r;
}

/** `alpha` is an integer from 0 to MAX_ALPHA. Red and blue share one multiplication. */
function blendColors(background, color, alpha) {
  const remainder = MAX_ALPHA - alpha;
  const redBlue = Math.imul(color & 0xff00ff, alpha) + Math.imul(background & 0xff00ff, remainder);
  const green = Math.imul(color & 0xff00, alpha) + Math.imul(background & 0xff00, remainder);
  return OPAQUE | ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
}

/** Convert `coverage`, from 0 to 255 by row, to a list of its nonzero pixels: 12 bits each of y and x, and the value. */
export function createMask(coverage, width) {
  const mask = [];
  for (let index = 0; index < coverage.length; index++) {
    if (coverage[index]) mask.push(((index / width) << 20) | ((index % width) << 8) | coverage[index]);
  }
  return Int32Array.from(mask);
}

export class Framebuffer {
  #pixels;

  constructor(width, height) {
    Object.assign(this, { width, height, imageData: new ImageData(width, height) });
    this.#pixels = new Int32Array(this.imageData.data.buffer);
  }

  /** Fill a box whose coordinates are integers. */
  fillBox({ x, y, width, height }, color) {
    const [left, right] = [Math.max(x, 0), Math.min(Math.max(x + width, 0), this.width)];
    for (let row = Math.max(y, 0); row < Math.min(y + height, this.height); row++)
      this.#pixels.fill(color, row * this.width + left, row * this.width + right);
  }

  fillRoundedBox({ x, y, width, height }, radius, color) {
    const pixels = this.#pixels;
    for (let row = Math.max(Math.floor(y), 0); row < Math.min(y + height, this.height); row++) {
      const dy = Math.max(Math.abs(row + 0.5 - y - height / 2) - height / 2 + radius, 0);
      for (let column = Math.max(Math.floor(x), 0); column < Math.min(x + width, this.width); column++) {
        const dx = Math.max(Math.abs(column + 0.5 - x - width / 2) - width / 2 + radius, 0);
        const coverage = Math.min(radius + 0.5 - Math.sqrt(dx * dx + dy * dy), 1);
        const index = row * this.width + column;
        if (coverage > 0) pixels[index] = blendColors(pixels[index], color, (MAX_ALPHA * coverage) | 0);
      }
    }
  }

  fillCircle(x, y, radius, color) {
    const box = { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius };
    this.fillRoundedBox(box, radius, color);
  }

  /** `opacity` is from 0 to 1. The ends are cut parallel to an axis. */
  drawLine(x0, y0, x1, y1, lineWidth, color, opacity) {
    // u is the axis along which the line is longer. At each u it covers an interval of v, in fixed point.
    const isSteep = Math.abs(y1 - y0) > Math.abs(x1 - x0);
    const u0 = isSteep ? y0 : x0;
    const u1 = isSteep ? y1 : x1;
    const uStart = Math.max(Math.min(u0, u1) + 0.5, 0) | 0;
    const uEnd = Math.min(Math.max(u0, u1) + 0.5, isSteep ? this.height : this.width) | 0;
    const uStride = isSteep ? this.width : 1;
    const vStride = isSteep ? 1 : this.width;
    const vLimit = (isSteep ? this.width : this.height) << SUBPIXEL_BITS;
    const slope = (isSteep ? x1 - x0 : y1 - y0) / (u1 - u0);
    const unit = 1 << SUBPIXEL_BITS;
    const halfSpan = (unit * (lineWidth / 2) * Math.sqrt(1 + slope * slope)) | 0;
    const maxAlpha = (MAX_ALPHA * opacity) | 0;
    const pixels = this.#pixels;
    let middle = unit * ((isSteep ? x0 : y0) + slope * (uStart + 0.5 - u0));
    for (let u = uStart; u < uEnd; u++, middle += unit * slope) {
      const high = Math.min((middle | 0) + halfSpan, vLimit);
      let low = Math.max((middle | 0) - halfSpan, 0);
      for (let index = u * uStride + (low >> SUBPIXEL_BITS) * vStride; low < high; index += vStride) {
        const pixelEnd = Math.min((low | (unit - 1)) + 1, high);
        pixels[index] = blendColors(pixels[index], color, (maxAlpha * (pixelEnd - low)) >> SUBPIXEL_BITS);
        low = pixelEnd;
      }
    }
  }

  /** Paint through a result of `createMask`, with its top left corner at the integers `left` and `top`. */
  drawMask(mask, left, top, color, opacity) {
    const { width, height } = this;
    const pixels = this.#pixels;
    const alphaScale = ((MAX_ALPHA + 2) * opacity) | 0; // maps the value 255 to MAX_ALPHA
    for (let maskIndex = 0; maskIndex < mask.length; maskIndex++) {
      const entry = mask[maskIndex];
      const x = (left | 0) + ((entry >> 8) & 0xfff);
      const y = (top | 0) + (entry >> 20);
      if (x < 0 || x >= width || y < 0 || y >= height) continue;
      const index = y * width + x;
      pixels[index] = blendColors(pixels[index], color, ((entry & 0xff) * alphaScale) >> 8);
    }
  }
}
