// The keyboard and motion conventions that the map and the image share.

export const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const hasShortcutModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
