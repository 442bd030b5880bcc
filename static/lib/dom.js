// DOM construction. Strings only ever become text nodes, so user data cannot become markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const OBJECT_URL_LIFETIME_MS = 60_000;

const flattenChildren = (children) =>
  children.flat(Infinity).filter((child) => child !== false && child != null);

function buildElement(createNode, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = createNode(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...flattenChildren(rest));
  return element;
}

/**
 * Create an HTML element: `createElement("p.note", {attributes}, ...children)`.
 *
 * The attributes are optional. Those that start with "on" are event listeners, and `style` is an
 * object. Children may be nested arrays; false, null and undefined are skipped.
 */
export const createElement = (selector, ...rest) =>
  buildElement((tag) => document.createElement(tag), selector, rest);

/** Create an SVG element, with the arguments of `createElement`. */
export const createSvgElement = (selector, ...rest) =>
  buildElement((tag) => document.createElementNS(SVG_NAMESPACE, tag), selector, rest);

export const getElement = (id) => document.getElementById(id);

/** Replace the children of `element`, accepting the same children as `createElement`. */
export const setChildren = (element, ...children) => element.replaceChildren(...flattenChildren(children));

export function saveBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

/**
 * Wrap a click listener so that the second click of a double click does nothing. That click may
 * land on a control that the first one moved under the pointer.
 */
export const ignoreRepeatedClick = (listener) => (event) => event.detail > 1 || listener(event);
