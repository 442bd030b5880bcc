// The trade of resolution for speed. While frames follow each other closely, a machine that is slow
// at the screen's resolution renders at a lower one. When they stop, one more frame is rendered in full.

const SLOW_FRAME_MS = 6; // in JavaScript; without a GPU, compositing takes about as long again
const IDLE_DELAY_MS = 140;
const MEASURED_FRAME_COUNT = 5;

export class FrameQuality {
  #requestRender;
  #frameTimes = [];
  #isAnimating = false;
  #idleTimer;

  constructor(requestRender) {
    this.#requestRender = requestRender;
    this.#watchScreenResolution();
  }

  #watchScreenResolution() {
    const onChange = () => {
      this.#requestRender();
      this.#watchScreenResolution();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", onChange, { once: true });
  }

  /** Return `drawFrame(pixelRatio)`, where `pixelRatio` is in canvas pixels per CSS pixel. */
  runFrame(drawFrame) {
    const isSlow =
      this.#frameTimes.length === MEASURED_FRAME_COUNT && d3.median(this.#frameTimes) > SLOW_FRAME_MS;
    const isReduced = this.#isAnimating && isSlow && devicePixelRatio > 1;
    const startTime = performance.now();
    const frame = drawFrame(isReduced ? Math.max(1, devicePixelRatio / 2) : devicePixelRatio);
    if (!isReduced)
      this.#frameTimes = [...this.#frameTimes, performance.now() - startTime].slice(-MEASURED_FRAME_COUNT);
    this.#isAnimating = true;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      this.#isAnimating = false;
      if (isReduced) this.#requestRender();
    }, IDLE_DELAY_MS);
    return frame;
  }
}
