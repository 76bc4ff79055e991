// Changing how an element looks without changing the element.

/** Two properties, in case one is `!important`. */
export const BLANKED = { opacity: "0", clipPath: "inset(50%)" };

/**
 * An animation changes no attribute, so the page sees nothing of it.
 * @param {Element} element
 * @param {Keyframe} style
 */
export function overrideStyle(element, style) {
  return element.animate([style, style], { iterations: Infinity, duration: 1e9 });
}
